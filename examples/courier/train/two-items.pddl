(define (problem two-items)
  (:domain courier)
  (:objects card - letter
            books - parcel
            depot mill school - place)
  (:init (courier-at depot) (hands-free) (at card mill) (at books school))
  (:goal (and (at card school) (at books depot))))
