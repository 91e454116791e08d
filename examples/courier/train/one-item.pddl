(define (problem one-item)
  (:domain courier)
  (:objects card - letter
            depot mill school - place)
  (:init (courier-at depot) (hands-free) (at card mill))
  (:goal (at card school)))
