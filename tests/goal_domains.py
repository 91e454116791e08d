"""Small PDDL domains, one for each thing that goal rules must get right, with their generators."""

import itertools
import random

from relrl_logic.worlds import PDDLWorld

DOMAINS = {
    # Routes. The predicates take the names that the exported program would use.
    "post": """
        (:types van letter town)
        (:predicates (member ?v - van ?t - town) (number ?l - letter ?t - town)
                     (nearest ?l - letter ?v - van) (link ?a ?b - town))
        (:action ride :parameters (?v - van ?a ?b - town)
          :precondition (and (member ?v ?a) (link ?a ?b))
          :effect (and (not (member ?v ?a)) (member ?v ?b)))
        (:action take :parameters (?v - van ?l - letter ?t - town)
          :precondition (and (member ?v ?t) (number ?l ?t))
          :effect (and (not (number ?l ?t)) (nearest ?l ?v)))
        (:action give :parameters (?v - van ?l - letter ?t - town)
          :precondition (and (member ?v ?t) (nearest ?l ?v))
          :effect (and (not (nearest ?l ?v)) (number ?l ?t)))""",
    # A chain, with another step between its links.
    "well": """
        (:types tank level)
        (:predicates (at ?t - tank ?l - level) (above ?a ?b - level) (full))
        (:action draw :parameters () :precondition (not (full)) :effect (full))
        (:action pour :parameters (?t - tank ?a ?b - level)
          :precondition (and (full) (at ?t ?a) (above ?b ?a))
          :effect (and (not (full)) (not (at ?t ?a)) (at ?t ?b)))""",
    # One kind of goal undoes another.
    "lens": """
        (:types star)
        (:predicates (aimed ?s - star) (seen ?s - star))
        (:action turn :parameters (?a ?b - star)
          :precondition (and (aimed ?a) (not (aimed ?b))) :effect (and (not (aimed ?a)) (aimed ?b)))
        (:action look :parameters (?s - star) :precondition (aimed ?s) :effect (seen ?s))""",
    # The plan for one goal passes what another needs, and there is no way back.
    "river": """
        (:types bank log fire)
        (:predicates (boat ?b - bank) (flows ?a ?b - bank) (lies ?l - log ?b - bank)
                     (aboard ?l - log) (hearth ?f - fire ?b - bank) (lit ?f - fire))
        (:action drift :parameters (?a ?b - bank)
          :precondition (and (boat ?a) (flows ?a ?b)) :effect (and (not (boat ?a)) (boat ?b)))
        (:action gather :parameters (?l - log ?b - bank)
          :precondition (and (boat ?b) (lies ?l ?b)) :effect (and (not (lies ?l ?b)) (aboard ?l)))
        (:action light :parameters (?f - fire ?l - log ?b - bank)
          :precondition (and (boat ?b) (hearth ?f ?b) (aboard ?l))
          :effect (and (not (aboard ?l)) (lit ?f)))""",
    # A conditional effect carries off what has arrived.
    "case": """
        (:types book room)
        (:predicates (here ?r - room) (at ?b - book ?r - room) (packed ?b - book))
        (:action walk :parameters (?a ?b - room)
          :precondition (and (here ?a) (not (here ?b)))
          :effect (and (not (here ?a)) (here ?b)
                       (forall (?k - book) (when (packed ?k) (and (not (at ?k ?a)) (at ?k ?b))))))
        (:action pack :parameters (?k - book ?r - room)
          :precondition (and (here ?r) (at ?k ?r) (not (packed ?k))) :effect (packed ?k))
        (:action unpack :parameters (?k - book)
          :precondition (packed ?k) :effect (not (packed ?k)))""",
    # The shortest plan for the rider's goal would take the horse from its own.
    "horse": """
        (:types place)
        (:predicates (rider ?p - place) (horse ?p - place) (mounted) (lane ?a ?b - place)
                     (track ?a ?b - place))
        (:action walk :parameters (?a ?b - place) :precondition (and (rider ?a) (lane ?a ?b))
          :effect (and (not (rider ?a)) (rider ?b)))
        (:action mount :parameters (?p - place) :precondition (and (rider ?p) (horse ?p))
          :effect (and (not (rider ?p)) (mounted)))
        (:action ride :parameters (?a ?b - place)
          :precondition (and (mounted) (horse ?a) (track ?a ?b))
          :effect (and (not (horse ?a)) (horse ?b)))
        (:action alight :parameters (?p - place) :precondition (and (mounted) (horse ?p))
          :effect (and (not (mounted)) (rider ?p)))""",
    # A route has to be opened.
    "gates": """
        (:types yard)
        (:predicates (in ?y - yard) (path ?a ?b - yard) (shut ?y - yard))
        (:action step :parameters (?a ?b - yard)
          :precondition (and (in ?a) (path ?a ?b) (not (shut ?b)))
          :effect (and (not (in ?a)) (in ?b)))
        (:action lift :parameters (?a ?b - yard)
          :precondition (and (in ?a) (path ?a ?b) (shut ?b)) :effect (not (shut ?b)))""",
}


def _names(stem, count):
    return [f"{stem}{number}" for number in range(count)]


def _post(size, draw):
    vans, letters, towns = _names("v", 1 + size // 3), _names("l", size), _names("t", size + 2)
    roads = [(town, draw.choice(towns[:number])) for number, town in enumerate(towns) if number]
    ends = {letter: draw.sample(towns, 2) for letter in letters}
    start = [f"link {a} {b}" for road in roads for a, b in (road, road[::-1])]
    start += [f"member {van} {draw.choice(towns)}" for van in vans]
    start += [f"number {letter} {ends[letter][0]}" for letter in letters]
    goal = [f"number {letter} {ends[letter][1]}" for letter in letters]
    return {"van": vans, "letter": letters, "town": towns}, start, goal


def _well(size, draw):
    tanks, levels = _names("t", 1 + size // 2), _names("n", 2 + size // 2)
    start = [f"above {b} {a}" for a, b in itertools.pairwise(levels)]
    goal = [f"at {tank} {draw.choice(levels[-2:] if size > 1 else levels[1:])}" for tank in tanks]
    return {"tank": tanks, "level": levels}, start + [f"at {tank} n0" for tank in tanks], goal


def _lens(size, draw):
    stars = _names("s", size + 2)
    goal = [f"aimed {draw.choice(stars)}", *(f"seen {s}" for s in draw.sample(stars, size))]
    return {"star": stars}, [f"aimed {draw.choice(stars)}"], goal


def _river(size, draw):
    banks, logs, fires = _names("b", size + 2), _names("l", size), _names("f", size)
    start = ["boat b0", *(f"flows {a} {b}" for a, b in itertools.pairwise(banks))]
    start += [f"lies {log} {draw.choice(banks[:-1])}" for log in logs]
    start += [f"hearth {fire} {banks[-1]}" for fire in fires]
    return {"bank": banks, "log": logs, "fire": fires}, start, [f"lit {fire}" for fire in fires]


def _case(size, draw):
    books, rooms = _names("k", size), _names("r", size + 1)
    ends = {book: draw.sample(rooms, 2) for book in books}
    start, goal = ([f"at {book} {ends[book][side]}" for book in books] for side in (0, 1))
    return {"book": books, "room": rooms}, ["here r0", *start], goal


def _horse(size, draw):
    places = _names("p", 4 * size + 1)
    inns = places[::4]
    ways = [("lane", *pair) for pair in itertools.pairwise(places)]
    ways += [("track", *pair) for pair in itertools.pairwise(inns)]
    start = [f"{kind} {x} {y}" for kind, a, b in ways for x, y in ((a, b), (b, a))]
    stable, home = draw.sample(inns, 2)
    start += [f"rider {draw.choice(inns)}", f"horse {home}"]
    return {"place": places}, start, [f"horse {stable}", f"rider {home}"]


def _gates(size, draw):
    yards = _names("y", size + 3)
    start = [f"path {a} {b}" for pair in itertools.pairwise(yards) for a, b in (pair, pair[::-1])]
    start += [f"shut {yard}" for yard in draw.sample(yards[1:], 1 + size // 2)]
    return {"yard": yards}, ["in y0", *start], [f"in {yards[-1]}"]


def write_domain(folder, name):
    path = folder / f"{name}.pddl"
    requirements = "(:requirements :typing :negative-preconditions :conditional-effects)"
    path.write_text(f"(define (domain {name}) {requirements} {DOMAINS[name]})")
    return path


def write_problem(folder, name, size, seed=0):
    objects, start, goal = globals()[f"_{name}"](size, random.Random(100 * size + seed))
    typed = " ".join(f"{' '.join(names)} - {kind}" for kind, names in objects.items())
    facts, goals = (" ".join(f"({atom})" for atom in atoms) for atoms in (start, goal))
    path = folder / f"{name}-{size}-{seed}.pddl"
    path.write_text(
        f"(define (problem p) (:domain {name}) (:objects {typed})\n"
        f"(:init {facts}) ; a comment (with brackets\n(:goal (and {goals})))"
    )
    return path


def training_world(folder, name):
    problems = [write_problem(folder, name, size, seed) for size in (1, 2, 3) for seed in (0, 1)]
    return PDDLWorld(write_domain(folder, name), problems)
