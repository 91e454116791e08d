; Trucks take parcels along roads.
(define (domain delivery)
  (:requirements :strips :typing)
  (:types truck parcel place)
  (:predicates (road ?from ?to - place) (parked ?t - truck ?p - place)
               (at ?x - parcel ?p - place) (in ?x - parcel ?t - truck))
  (:action drive
    :parameters (?t - truck ?from ?to - place)
    :precondition (and (parked ?t ?from) (road ?from ?to))
    :effect (and (not (parked ?t ?from)) (parked ?t ?to)))
  (:action load
    :parameters (?x - parcel ?t - truck ?p - place)
    :precondition (and (parked ?t ?p) (at ?x ?p))
    :effect (and (not (at ?x ?p)) (in ?x ?t)))
  (:action unload
    :parameters (?x - parcel ?t - truck ?p - place)
    :precondition (and (parked ?t ?p) (in ?x ?t))
    :effect (and (not (in ?x ?t)) (at ?x ?p))))
