(define (problem three-items)
  (:domain courier)
  (:objects card bill - letter
            books - parcel
            depot mill school farm - place)
  (:init (courier-at farm) (hands-free) (at card mill) (at bill mill) (at books depot))
  (:goal (and (at card school) (at bill depot) (at books farm))))
