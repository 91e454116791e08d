(define (problem village) (:domain delivery)
  (:objects
    t1 - truck x1 x2 - parcel p1 p2 p3 p4 p5 - place)
  (:init
    (road p1 p2) (road p2 p1) (road p1 p3) (road p3 p1) (road p3 p4) (road p4 p3)
    (road p3 p5) (road p5 p3) (road p4 p5) (road p5 p4)
    (parked t1 p4) (at x1 p4) (at x2 p2))
  (:goal (and
    (at x1 p5) (at x2 p1))))
