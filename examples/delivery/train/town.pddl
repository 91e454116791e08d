(define (problem town) (:domain delivery)
  (:objects
    t1 t2 - truck x1 x2 x3 - parcel p1 p2 p3 p4 p5 p6 - place)
  (:init
    (road p1 p2) (road p2 p1) (road p1 p3) (road p3 p1) (road p3 p4) (road p4 p3)
    (road p3 p5) (road p5 p3) (road p4 p6) (road p6 p4) (road p5 p6) (road p6 p5)
    (parked t1 p4) (parked t2 p4) (at x1 p6) (at x2 p2) (at x3 p4))
  (:goal (and
    (at x1 p4) (at x2 p1) (at x3 p1))))
