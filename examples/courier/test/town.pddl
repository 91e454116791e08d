(define (problem town)
  (:domain courier)
  (:objects card bill invite notice - letter
            books seeds boots lamp - parcel
            depot mill school farm inn quay - place)
  (:init (courier-at depot) (hands-free)
         (at card mill) (at bill quay) (at invite inn) (at notice school)
         (at books depot) (at seeds quay) (at boots farm) (at lamp inn))
  (:goal (and (at card farm) (at bill inn) (at invite school) (at notice school)
              (at books school) (at seeds farm) (at boots quay) (at lamp mill))))
