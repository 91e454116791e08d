(define (problem hamlet) (:domain delivery)
  (:objects
    t1 - truck x1 - parcel p1 p2 p3 - place)
  (:init
    (road p1 p2) (road p2 p1) (road p1 p3) (road p3 p1)
    (parked t1 p2) (at x1 p2))
  (:goal (and
    (at x1 p1))))
