"""Small worlds that need memory of different kinds. Their biases are in biases/memory/."""

import random

WALK = [("walk",)]


class Story:
    """A world told by a generator, `play`, which yields facts and actions and is sent the choice.

    It returns whether the agent succeeded, which pays 1. `delay` and `size` list the choices.
    """

    def __init__(self, delay=(2, 3, 4, 5), size=(3, 4)):
        self.delays, self.sizes = delay, size

    def reset(self, *, seed=None):
        self.random = random.Random(seed)
        self.delay = self.random.choice(self.delays)
        self.things = self.names("t", self.random.choice(self.sizes))
        self.story = self.play(self.random.choice)
        facts, self.offer = next(self.story)
        return frozenset(facts), {}

    def names(self, stem, count):
        return [f"{stem}{number}" for number in range(count)]

    def actions(self):
        return self.offer

    def step(self, action):
        try:
            facts, self.offer = self.story.send(action)
        except StopIteration as end:
            return frozenset(), self.pay(end.value), True, False, {"is_success": end.value}
        return frozenset(facts), 0.0, False, False, {}

    def pay(self, success):
        return float(success)

    def choose(self, facts=(), things=None):
        _, thing = yield facts, [("use", thing) for thing in things or self.things]
        return thing

    def wait(self, steps):
        for _ in range(steps):
            yield [("glint", self.random.choice(self.things))], WALK


class Keys(Story):
    """One key is shown, and others glint on the way to the door."""

    def play(self, pick):
        right = pick(self.things)
        yield [("shown", right)], WALK
        yield from self.wait(self.delay - 1)
        return (yield from self.choose([("at_door",)])) == right


class NoisyKeys(Keys):
    """The right key pays four times in five, and a wrong one once."""

    def pay(self, success):
        return float(self.random.random() < (0.8 if success else 0.2))


class LastShown(Story):
    """Three keys are shown in turn, and only the last fits."""

    def play(self, pick):
        for _ in range(3):
            yield [("shown", right := pick(self.things))], WALK
            yield from self.wait(self.random.randrange(self.delay))
        return (yield from self.choose([("at_door",)])) == right


class Bell(Story):
    """The key that fits is the one that glinted when the bell last rang."""

    def play(self, pick):
        for _ in range(2):
            yield [("glint", right := pick(self.things)), ("bell",)], WALK
            yield from self.wait(self.delay - 1)
        return (yield from self.choose([("at_door",)])) == right


class Sample(Story):
    """Pick the item that has the colour that was shown. No name is used twice."""

    def play(self, pick):
        stem = f"x{self.random.getrandbits(32)}_"
        colours = {item: f"c{item}" for item in self.names(stem, len(self.things))}
        right = pick(list(colours))
        yield [("sample", colours[right])], WALK
        yield from self.wait(self.delay - 1)
        facts = [("colour", *pair) for pair in colours.items()]
        return (yield from self.choose(facts, list(colours))) == right


class Shells(Story):
    """Two balls are moved from box to box, one at a time. Where is the one that is asked for?"""

    def play(self, pick):
        balls, places = self.names("ball", 2), {}
        for ball in [*balls, pick(balls), pick(balls)]:
            places[ball] = pick(self.things)
            yield [("in", ball, places[ball])], WALK
        yield from self.wait(self.delay - 1)
        asked = pick(balls)
        return (yield from self.choose([("asked", asked)])) == places[asked]


class Traps(Story):
    """A tour passes through every room. Then go back to the one that had no trap."""

    def play(self, pick):
        safe = pick(self.things)
        for room in self.random.sample(self.things, len(self.things)):
            yield [("at", room), *[("trap",)] * (room != safe)], WALK
        yield from self.wait(self.delay - 1)
        return (yield from self.choose()) == safe


class Switch(Story):
    """A lock is heard to close and to open. Say which it did last."""

    def play(self, pick):
        for _ in range(3):
            yield [(last := pick(["closes", "opens"]),)], WALK
            yield from self.wait(self.random.randrange(self.delay))
        return (yield [("at_door",)], [("say", "closes"), ("say", "opens")])[1] == last


class Parity(Story):
    """Two cues come far apart. Say whether they were alike."""

    def play(self, pick):
        sides = [pick(["left", "right"]) for _ in range(2)]
        for name, side in zip(("first", "second"), sides, strict=True):
            yield [(name, side)], WALK
            yield from self.wait(self.delay - 1)
        said = yield [("at_door",)], [("say", "alike"), ("say", "unlike")]
        return (said[1] == "alike") == (sides[0] == sides[1])


class Rounds(Story):
    """Use every key once, and none twice. They all look the same, used or not."""

    def play(self, pick):
        used = set()
        for _ in self.things:
            if (thing := (yield from self.choose())) in used:
                return False
            used.add(thing)
        return True


class Sign(Story):
    """A sign names the key, but only to one who spends a step on reading it."""

    def play(self, pick):
        right = pick(self.things)
        if (yield [("at_sign",)], [*WALK, ("read",)]) == ("read",):
            yield [("shown", right)], WALK
        yield from self.wait(self.delay - 1)
        return (yield from self.choose([("at_door",)])) == right


class Visitors(Story):
    """Strangers pass by. Say whether the last one has been here before."""

    def play(self, pick):
        people = self.names(f"p{self.random.getrandbits(32)}_", self.delay + 1)
        for person in people[1:]:
            yield [("visitor", person)], WALK
        last = pick([people[0], pick(people[1:])])
        said = yield [("visitor", last), ("at_door",)], [("say", "known"), ("say", "new")]
        return (said[1] == "new") == (last == people[0])
