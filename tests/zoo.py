"""Small worlds in plain Python, each with one feature that a learner must cope with."""

import gymnasium
import numpy as np


class Toy:
    def reset(self, seed=None):
        self.random = np.random.default_rng(seed)
        self.start()
        return frozenset(self.facts()), {}

    def step(self, action):
        reward, terminated = self.apply(*action)
        return frozenset(self.facts()), reward, terminated, False, {}

    def pick(self, options):
        return options[self.random.integers(len(options))]


class Corridor(Toy):
    """Step costs, actions with no arguments, and optionally slips."""

    bias = """
    state(at(cell)). state(exit(cell)). state(next(cell, cell)).
    action(left). action(right). action(wait).
    root((at(_), exit(_))).
    type(before(cell, cell)).
    before(X, Y) :- next(X, Z), ( Z = Y ; before(Z, Y) ).
    rmode(before(+X, +Y)). rmode(next(+X, +-Y)).
    """

    def __init__(self, sizes=(4, 5, 6), slip=0.0):
        self.sizes, self.slip = sizes, slip

    def start(self):
        self.size = self.pick(self.sizes)
        self.at, self.exit = self.random.choice(self.size, 2, replace=False).tolist()

    def facts(self):
        cells = [("next", f"c{i}", f"c{i + 1}") for i in range(self.size - 1)]
        return [*cells, ("at", f"c{self.at}"), ("exit", f"c{self.exit}")]

    def actions(self):
        return [("wait",), ("left",), ("right",)]

    def apply(self, name):
        move = {"left": -1, "right": 1, "wait": 0}[name]
        move = -move if self.random.random() < self.slip else move
        self.at = min(max(self.at + move, 0), self.size - 1)
        return -1, self.at == self.exit

    def is_best(self, action):
        return action == (("left",) if self.exit < self.at else ("right",))


class Fruit(Toy):
    """Noisy and negative rewards, two action predicates, and attributes that do not matter."""

    bias = """
    state(ripe(fruit)). state(wormy(fruit)). state(big(fruit)). state(colour(fruit, colour)).
    action(eat(fruit)). action(leave).
    rmode(ripe(+-X)). rmode(wormy(+-X)). rmode(big(+-X)). rmode(colour(+X, #)).
    """

    def __init__(self, sizes=(2, 3, 4), noise=0.3):
        self.sizes, self.noise = sizes, noise

    def start(self):
        self.fruits = [f"f{i}" for i in range(self.pick(self.sizes))]
        self.held = {
            (kind, fruit)
            for fruit in self.fruits
            for kind in ("ripe", "wormy", "big")
            if self.random.random() < 0.5
        } | {("colour", fruit, self.pick(["red", "green", "gold"])) for fruit in self.fruits}

    def facts(self):
        return self.held

    def actions(self):
        return [*(("eat", fruit) for fruit in self.fruits), ("leave",)]

    def worth(self, name, fruit=None):
        if name == "leave":
            return 0
        return 1 if ("ripe", fruit) in self.held and ("wormy", fruit) not in self.held else -1

    def apply(self, *action):
        return self.worth(*action) + self.noise * self.random.normal(), True

    def is_best(self, action):
        return self.worth(*action) == max(self.worth(*other) for other in self.actions())


class Parcels(Toy):
    """Real numbers, so that no state ever recurs. Lifting a parcel over 6.3 kg hurts."""

    bias = """
    state(weight(parcel, kg)).
    action(lift(parcel)). action(roll(parcel)).
    rmode((weight(+X, -W), W < #)).
    """

    def start(self):
        self.weight = 10 * self.random.random()

    def facts(self):
        return [("weight", "p", self.weight)]

    def actions(self):
        return [("roll", "p"), ("lift", "p")]

    def apply(self, name, _):
        return (0 if name == "roll" else 1 if self.weight < 6.3 else -1), True

    def is_best(self, action):
        return (action[0] == "lift") == (self.weight < 6.3)


class Auction(Toy):
    """The reward is the chosen lot's value, which no threshold captures."""

    bias = """
    state(value(lot, money)).
    action(take(lot)).
    rmode((value(+X, V), value(_, W), W > V)).
    rmode((value(+X, V), V > #)).
    """

    def __init__(self, sizes=(2, 3, 4)):
        self.sizes = sizes

    def start(self):
        self.values = {f"l{i}": self.random.random() for i in range(self.pick(self.sizes))}

    def facts(self):
        return [("value", *item) for item in self.values.items()]

    def actions(self):
        return [("take", lot) for lot in self.values]

    def apply(self, _, lot):
        return self.values[lot], True

    def is_best(self, action):
        return self.values[action[1]] == max(self.values.values())


class Machines(Toy):
    """Never ends. Machines break at random, and each running one pays."""

    bias = """
    state(running(machine)). state(broken(machine)).
    action(repair(machine)). action(rest).
    rmode(running(+-X)). rmode(broken(+-X)).
    """

    def __init__(self, sizes=(3, 4)):
        self.sizes = sizes

    def start(self):
        self.up = {f"m{i}": self.random.random() < 0.5 for i in range(self.pick(self.sizes))}

    def facts(self):
        return [("running" if up else "broken", name) for name, up in self.up.items()]

    def actions(self):
        return [*(("repair", name) for name in self.up), ("rest",)]

    def apply(self, name, machine=None):
        self.up = {m: up and self.random.random() > 0.1 for m, up in self.up.items()}
        if name == "repair":
            self.up[machine] = self.up[machine] or self.random.random() < 0.9
        return sum(self.up.values()) - 0.5 * (name == "repair"), False

    def is_best(self, action):
        return all(self.up.values()) if action == ("rest",) else not self.up[action[1]]


class Bridges(Toy):
    """The short way may collapse, and the long way is safe."""

    bias = """
    state(at(place)). state(link(place, place)). state(shaky(place)). state(home(place)).
    action(go(place)).
    rmode(shaky(+X)). rmode(home(+X)). rmode(at(+-X)). rmode(link(+X, +-Y)).
    """

    def __init__(self, sizes=(1, 2)):
        self.sizes = sizes

    def start(self):
        self.size, self.at, self.links = self.pick(self.sizes), "hub0", []
        for i in range(self.size):
            self.links += [(f"hub{i}", f"short{i}"), (f"short{i}", f"hub{i + 1}")]
            self.links += [(f"hub{i}", f"far{i}"), (f"far{i}", f"back{i}")]
            self.links += [(f"back{i}", f"hub{i + 1}")]

    def facts(self):
        shaky = [("shaky", f"short{i}") for i in range(self.size)]
        links = [("link", *link) for link in self.links]
        return [*links, *shaky, ("at", self.at), ("home", f"hub{self.size}")]

    def actions(self):
        return [("go", there) for here, there in self.links if here == self.at]

    def apply(self, _, place):
        self.at = place
        if place.startswith("short") and self.random.random() < 0.3:
            return -1, True
        return int(place == f"hub{self.size}"), place == f"hub{self.size}"

    def is_best(self, action):
        return not action[1].startswith("short")


class Lights(Toy):
    """Every lamp must be lit. A switch is found through its wire, so tests need new variables."""

    bias = """
    state(lit(lamp)). state(dark(lamp)). state(wire(switch, lamp)).
    action(flip(switch)).
    rmode(wire(+S, -L)). rmode(lit(+L)). rmode(dark(+L)).
    """

    def __init__(self, sizes=(2, 3, 4), failure=0.0):
        self.sizes, self.failure = sizes, failure

    def start(self):
        self.lit = [False, *(self.random.random(self.pick(self.sizes) - 1) < 0.5)]

    def facts(self):
        wires = [("wire", f"s{i}", f"l{i}") for i in range(len(self.lit))]
        return wires + [("lit" if lit else "dark", f"l{i}") for i, lit in enumerate(self.lit)]

    def actions(self):
        return [("flip", f"s{i}") for i in reversed(range(len(self.lit)))]

    def apply(self, _, switch):
        if self.random.random() >= self.failure:
            self.lit[int(switch[1:])] ^= True
        return int(all(self.lit)), all(self.lit)

    def is_best(self, action):
        return not self.lit[int(action[1][1:])]


class Grid(Toy):
    """Coordinates are numbers. The key must be fetched before the door opens."""

    bias = """
    state(agent(x, y)). state(key(x, y)). state(door(x, y)). state(has_key).
    action(north). action(south). action(east). action(west).
    root(agent(_, _)).
    rmode(has_key). rmode(key(-X, -Y)). rmode(door(-X, -Y)). rmode(+A < +B).
    """

    def __init__(self, sizes=(3, 4)):
        self.sizes = sizes

    def start(self):
        self.size = self.pick(self.sizes)
        cells = self.random.choice(self.size**2, 3, replace=False).tolist()
        self.at, self.key, self.door = (divmod(cell, self.size) for cell in cells)

    def facts(self):
        key = ("key", *self.key) if self.key else ("has_key",)
        return [("agent", *self.at), ("door", *self.door), key]

    def actions(self):
        return [("north",), ("south",), ("east",), ("west",)]

    def moved(self, name):
        dx, dy = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}[name]
        return tuple(min(max(v, 0), self.size - 1) for v in (self.at[0] + dx, self.at[1] + dy))

    def apply(self, name):
        self.at = self.moved(name)
        self.key = None if self.at == self.key else self.key
        done = self.key is None and self.at == self.door
        return int(done), done

    def is_best(self, action):
        target = np.array(self.key or self.door)
        return abs(target - self.moved(*action)).sum() < abs(target - self.at).sum()


class Lake:
    """Gymnasium's FrozenLake, known only by the names of its cells: no short policy works."""

    bias = "state(at(cell)). action(go(way)). rmode(at(#)). rmode(+Way = #)."

    def __init__(self, **options):
        self.env = gymnasium.make("FrozenLake-v1", max_episode_steps=200, **options)

    def reset(self, seed=None):
        cell, info = self.env.reset(seed=seed)
        return frozenset({("at", f"c{cell}")}), info

    def actions(self):
        return [("go", way) for way in "wsen"]

    def step(self, action):
        cell, reward, *ended, _ = self.env.step("wsen".index(action[1]))
        return frozenset({("at", f"c{cell}")}), reward, *ended, {"is_success": reward > 0}


def share_of_best_choices(agent, world, episodes=20, steps=15):
    choices = []
    for seed in range(episodes):
        state, _ = world.reset(seed=10**6 + seed)
        for _ in range(steps):
            action = agent.act(state, world.actions())
            choices.append(world.is_best(action))
            state, _, terminated, _, _ = world.step(action)
            if terminated:
                break
    return np.mean(choices)


class SysAdmin(Toy):
    """Never ends. A machine stays up more surely the more of its neighbours are up."""

    bias = """
    state(link(machine, machine)). state(up(machine)). state(down(machine)).
    action(reboot(machine)). action(wait).
    support(M, N) :- aggregate_all(count, (link(M, X), up(X)), N).
    rmode(down(+M)). rmode((support(+M, N), N > #)).
    """

    def __init__(self, sizes=(4, 5, 6)):
        self.sizes = sizes

    def start(self):
        size = self.pick(self.sizes)
        self.linked, order = np.zeros((size, size)), self.random.permutation(size)
        for number in range(1, size):
            ends = order[number], order[self.random.integers(number)]
            self.linked[ends] = self.linked[ends[::-1]] = 1
        self.up = np.ones(size, bool)

    def facts(self):
        links = [("link", f"m{a}", f"m{b}") for a, b in np.argwhere(self.linked)]
        return links + [("up" if up else "down", f"m{n}") for n, up in enumerate(self.up)]

    def actions(self):
        return [("wait",), *(("reboot", f"m{n}") for n in range(len(self.up)))]

    def apply(self, name, machine=None):
        support = (1 + self.linked @ self.up) / (1 + self.linked.sum(axis=1))
        self.up = self.random.random(len(self.up)) < np.where(self.up, 0.45 + 0.5 * support, 0.05)
        if machine:
            self.up[int(machine[1:])] = True
        return self.up.sum() - 0.75 * bool(machine), False


class Harbour(Toy):
    """Unloading a ship pays for its fresh crates, and brings another, which may be in quarantine.

    Inspecting lifts a quarantine and pays nothing. A policy that never does so ends up idle.
    """

    bias = """
    state(aboard(crate, ship)). state(fresh(crate)). state(held(ship)).
    action(idle). action(unload(ship)). action(inspect(ship)).
    type(worth(ship, count)).
    worth(Ship, N) :- aggregate_all(count, (aboard(Crate, Ship), fresh(Crate)), N).
    rmode(held(+-Ship)). rmode((worth(+Ship, N), N > #[1, 2, 3])).
    """

    def __init__(self, sizes=(3, 4, 5)):
        self.sizes = sizes

    def start(self):
        self.time, self.held, self.crates = 0, {}, {}
        for number in range(self.pick(self.sizes)):
            self.arrive(f"s{number}")

    def arrive(self, ship):
        self.held[ship] = self.random.random() < 0.2
        self.crates[ship] = [True] * self.pick([1, 2, 3, 4])

    def facts(self):
        yield from (("held", ship) for ship, held in self.held.items() if held)
        for ship, crates in self.crates.items():
            for number, fresh in enumerate(crates):
                yield "aboard", f"{ship}_{number}", ship
                if fresh:
                    yield "fresh", f"{ship}_{number}"

    def actions(self):
        return [("idle",), *((name, ship) for name in ("unload", "inspect") for ship in self.held)]

    def step(self, action):
        name, ship, reward = action[0], action[-1], self.random.normal() / 2
        if name == "inspect":
            self.held[ship] = False
        elif name == "unload" and self.held[ship]:
            reward -= 3
        elif name == "unload":
            reward += sum(self.crates[ship])
            self.arrive(ship)
        for crates in self.crates.values():
            crates[:] = [fresh and self.random.random() > 0.05 for fresh in crates]
        self.time += 1
        return frozenset(self.facts()), reward, False, self.time == 25, {}
