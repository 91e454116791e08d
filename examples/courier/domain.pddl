; A courier with room for one item takes letters and parcels to their addresses.
(define (domain courier)
  (:requirements :strips :typing :negative-preconditions)
  (:types letter parcel - item
          item place)
  (:predicates (courier-at ?p - place)
               (at ?i - item ?p - place)
               (carrying ?i - item)
               (hands-free))
  (:action ride
    :parameters (?from ?to - place)
    :precondition (and (courier-at ?from) (not (courier-at ?to)))
    :effect (and (courier-at ?to) (not (courier-at ?from))))
  (:action collect
    :parameters (?i - item ?p - place)
    :precondition (and (courier-at ?p) (at ?i ?p) (hands-free))
    :effect (and (carrying ?i) (not (at ?i ?p)) (not (hands-free))))
  (:action deliver
    :parameters (?i - item ?p - place)
    :precondition (and (courier-at ?p) (carrying ?i))
    :effect (and (at ?i ?p) (hands-free) (not (carrying ?i)))))
