import itertools

import numpy as np
import pytest
import zoo
from support import swipl

from relrl_logic import Bias, FittedAgent, RelRLError
from relrl_logic.data.experience import Experience
from relrl_logic.data.records import Choice
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.features import expressions
from relrl_logic.features.grammar import Grammar, worthiest
from relrl_logic.features.growth import grown
from relrl_logic.features.literals import Literals
from relrl_logic.features.relations import relations_of
from relrl_logic.features.rulebook import OWN, Rulebook
from relrl_logic.features.sampled import Sampled
from relrl_logic.features.schema import schema_of
from relrl_logic.features.survey import Survey
from relrl_logic.logic.language import Language
from relrl_logic.logic.lint import check_bias
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.terms import show
from relrl_logic.logic.theory import Theory
from relrl_logic.worlds import BlocksWorld


class Network(zoo.Toy):
    """Of the machines that are down, the one with most running neighbours is best repaired."""

    def __init__(self, sizes=(4, 5, 6)):
        self.sizes = sizes

    def start(self):
        self.names = [f"m{number}" for number in range(self.pick(self.sizes))]
        pairs = itertools.permutations(self.names, 2)
        self.links = [pair for pair in pairs if self.random.random() < 0.4]
        self.up = [name for name in self.names[1:] if self.random.random() < 0.5]
        self.loads = self.random.random(len(self.names)).tolist()

    def facts(self):
        loads = [("load", *pair) for pair in zip(self.names, self.loads, strict=True)]
        return [*(("link", *pair) for pair in self.links), *(("up", m) for m in self.up), *loads]

    def actions(self):
        return [("repair", name) for name in self.names if name not in self.up]

    def support(self, machine):
        return sum((machine, other) in self.links for other in self.up)

    def apply(self, *action):
        return float(self.is_best(action)), True

    def is_best(self, action):
        return self.support(action[1]) == max(self.support(m) for _, m in self.actions())


class Fire(zoo.Toy):
    """It takes two objects to name a cell. A cell beside a burning one is best cleared."""

    def __init__(self, sizes=(3,)):
        self.sizes = sizes

    def start(self):
        side = range(self.pick(self.sizes))
        self.cells = {(f"x{x}", f"y{y}"): (x, y) for x in side for y in side}
        self.burning = self.pick(list(self.cells))

    def touch(self, first, second):
        return np.abs(np.subtract(self.cells[first], self.cells[second])).sum() == 1

    def facts(self):
        pairs = itertools.permutations(self.cells, 2)
        beside = [("beside", *a, *b) for a, b in pairs if self.touch(a, b)]
        return [*beside, ("burning", *self.burning)]

    def actions(self):
        return [("clear", *cell) for cell in self.cells]

    def apply(self, *action):
        return float(self.is_best(action)), True

    def is_best(self, action):
        return self.touch(action[1:], self.burning)


def rules_in(expression):
    yield type(expression).__name__
    for part in getattr(expression, "parts", []):
        yield from rules_in(part)


@pytest.mark.parametrize(
    ("world", "rules"),
    [
        (BlocksWorld((3, 4, 5), "tower"), "Differs Along Some Every Count Several And Not"),
        (Network(), "Distance Count Anything Not"),
        (zoo.Bridges(), "Along Distance"),
        (Fire(), "Some Count Distance"),
    ],
    ids=["blocks", "network", "bridges", "fire"],
)
def test_plain_prolog_agrees_with_numpy(world, rules, tmp_path, monkeypatch):
    monkeypatch.setattr("relrl_logic.features.survey.WALKS", 6)
    monkeypatch.setattr("relrl_logic.features.grammar.MOST_PARTS", 30)
    survey = Survey(world, 0)
    schema, samples = schema_of(world, survey), survey.samples[:: len(survey.samples) // 6]
    sampled = Sampled(schema, samples)
    grammar = Grammar(
        sampled, Literals(sampled, relations_of(schema, survey.facts, survey.changing))
    )
    found = [each for _ in range(7) for layer in grammar.grow() for each in layer]
    shapes = {tuple(rules_in(each)): each for each in found}
    assert set(rules.split()) <= set(itertools.chain(*shapes))

    book, goals = Rulebook(schema), []
    for each in shapes.values():
        x = expressions.subject("X", each.sort)
        if isinstance(each, expressions.Number):
            goal = f"( {each.goal(book, x, 'V')} -> true ; V = -1 )"
        else:
            body = ", ".join(each.goals(expressions.Scope(book, "Other"), x))
            goal = f"( {body} -> V = 1 ; V = 0 )"
        goals.append((each, f"[{', '.join(x)}]", goal))
    queries, expected = [], []
    for (number, sample), (each, x, goal) in itertools.product(enumerate(samples), goals):
        universe = sampled.universe(each.sort)
        own = {key: i for (n, key), i in sampled.index.items() if n == number and universe[i]}
        listed = ", ".join(f"[{', '.join(map(show, key))}]" for key in own)
        asked = f"abolish_all_tables, findall(V, (member({x}, [{listed}]), {goal}), Answer)"
        queries.append((sample.facts, asked))
        values = np.nan_to_num(each.values(sampled)[list(own.values())].astype(float), nan=-1)
        expected.append(str(values.astype(int).tolist()).replace(" ", ""))
    program = [f":- dynamic {s.name}/{len(s.types)}." for s in schema.states]
    for definition in book.definitions:
        program += [c.replace(OWN, definition.signature.name) for c in definition.clauses]
    assert swipl(tmp_path, "\n".join([*program, ""]), queries) == expected


def test_order_never_decides_what_is_dropped():
    for items in itertools.permutations(["a3", "b2", "c2", "d1"]):
        kept = [set(worthiest(items, lambda item: item[1], room)) for room in range(4)]
        assert kept == [set(), {"a3"}, {"a3"}, {"a3", "b2", "c2"}]


@pytest.mark.parametrize("kind", [Network, Fire])
def test_composed_tests_carry_over(kind):
    agent = FittedAgent(Bias.infer(kind()), seed=21).learn(kind(), 200)
    assert zoo.share_of_best_choices(agent, kind((9,))) == 1


def test_composed_tests_see_no_names():
    world = Network()
    symmetry, keys = Symmetry(Bias.infer(world)), set()
    state, _ = world.reset(seed=0)
    for names in itertools.islice(itertools.permutations(world.names), 24):
        renaming = dict(zip(world.names, names, strict=True))
        facts, actions = (
            [tuple(renaming.get(part, part) for part in atom) for atom in atoms]
            for atoms in (state, world.actions())
        )
        keys.add(symmetry.keys(frozenset(facts), actions)[0])
    assert len(keys) == 1


BARE = """state(link(machine, machine)). state(up(machine)). state(load(machine, number)).
action(repair(machine)). action(rest). rmode(up(+X)). max_new_tests(3)."""


def confusions(world, states):
    for seed in range(states):
        state, _ = world.reset(seed=seed)
        choices = [Choice(state, world.actions(), action) for action in world.actions()]
        for first, second in itertools.permutations(choices, 2):
            if world.is_best(first.action) and not world.is_best(second.action):
                yield first, second


def test_growth_adds_the_one_test_that_was_missing():
    bias, world = Bias.from_text(BARE), Network()
    longer = grown(bias, list(confusions(world, 60)))
    assert longer.text.startswith(BARE)
    _, added = longer.modes
    assert "count_link_up(" in added.text
    assert longer.max_new_tests == 2
    assert check_bias(longer).problems == []
    agent = FittedAgent(longer, seed=20).learn(world, 60)
    assert zoo.share_of_best_choices(agent, Network((9,))) == 1
    assert grown(longer, list(confusions(world, 60))) is longer


def test_an_old_log_is_tabled_under_the_longer_bias():
    bias, pairs = Bias.from_text(BARE), list(confusions(Network(), 30))
    heads = [Head(action.name, action.types) for action in bias.actions]
    old = Experience(Language(Theory(bias)), heads)
    old.add_choices([pairs[0][0]])

    def distinct_rows(language):
        table, numbers = next(Experience(Language(Theory(language)), heads, old.log).tables())
        outcomes = table.candidates(Path(heads[0]), np.arange(len(numbers))).some
        return len(np.unique(outcomes, axis=0))

    assert distinct_rows(bias) == 1 < distinct_rows(grown(bias, pairs))


def test_growth_tells_states_apart_and_spares_the_names_in_use():
    bias = Bias.from_text(f"{BARE} count_link_up(mine, 0). several_link_up(mine).")

    def resting(*links):
        facts = [("up", "b"), ("up", "c"), *(("link", *link) for link in links)]
        return Choice(frozenset(facts), [("rest",)], ("rest",))

    longer = grown(bias, [(resting("ab", "ad"), resting("ae", "ad"))] * 10)
    assert len(longer.modes) == 2
    assert "+" not in longer.modes[1].text
    assert grown(bias, [(resting("ab"), resting("dc"))] * 10) is bias
    assert grown(bias, []) is bias


def test_only_actions_of_one_predicate_can_be_confused():
    rest, repair = (
        Choice(frozenset(), [action], action) for action in [("rest",), ("repair", "a")]
    )
    with pytest.raises(RelRLError, match="not of one declared action"):
        grown(Bias.from_text(BARE), [(rest, repair)])
