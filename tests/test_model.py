import itertools
import math
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_support import (
    CORRIDOR_BIAS,
    FLEET_BIAS,
    Scripted,
    blocks_model,
    corridor,
    every_step,
    fleet,
    random_log,
)
from support import ROOT, swipl

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.terms import atom_text
from relrl_logic.model.learners import Learner
from relrl_logic.model.objects import Domain
from relrl_logic.model.relations import stratified
from relrl_logic.model.scores import Score, add_scores
from relrl_logic.model.world_model import Logged, WorldModel
from relrl_logic.worlds import BlocksWorld, Logistics

PLAIN_BIAS = ROOT / "benchmarks/biases/plain_blocks.pl"

START = BlocksWorld(start=["ab", "c", "d"], pair="da").reset(seed=0)[0]
MOVE = ("move", "b", "c")
LANDED = START - {("on", "b", "a"), ("clear", "c")} | {("on", "b", "c"), ("clear", "a")}
SLIPPED = START - {("on", "b", "a")} | {("on", "b", "floor"), ("clear", "a")}


def assert_exact(model, steps):
    for step in steps:
        assert model.probabilities(step.state, step.action) == dict.fromkeys(step.next_state, 1)


@settings(max_examples=5)
@given(st.integers(0, 2**30), st.sampled_from([3, 7]))
def test_the_blocks_model_is_exact_at_other_sizes(seed, size):
    model, steps = blocks_model(), every_step(BlocksWorld(size, moves="all"), seed)
    assert_exact(model, steps)
    for step in steps:
        move = step.state, step.action
        assert model.reward(*move, step.next_state) == step.reward
        assert model.end_probability(*move, step.next_state) == step.terminated
        assert model.change_probability(*move) == (step.state != step.next_state)


def test_the_tree_for_clear_is_the_papers():
    assert blocks_model().to_prolog("clear").count("effect_probability(clear(") == 5
    lines = blocks_model().draw("clear").splitlines()
    assert lines[1].endswith("clear(Block1) ?")
    assert lines[2].endswith("yes: Block1 = Block3 ?")
    assert any(line.endswith("on(Block2, Block1) ?") for line in lines[5:])


def test_a_plain_bias_is_enough():
    log = random_log(BlocksWorld(4, moves="all"), 900)
    model = WorldModel(Bias.from_file(PLAIN_BIAS)).fit(log)
    assert_exact(model, every_step(BlocksWorld(6, moves="all"), 1))


def test_the_logistics_model_is_exact_in_a_larger_world():
    model = WorldModel(Bias.builtin("logistics")).fit(random_log(Logistics(2, 2, 3), 600))
    assert_exact(model, every_step(Logistics(5, 5, 5), 1))


def test_numbers_bare_predicates_and_objects_that_only_actions_name():
    model = WorldModel(Bias.from_text(CORRIDOR_BIAS)).fit(random_log(corridor(), 700))
    fresh = random_log(corridor(), 60, seed=1)
    assert_exact(model, fresh)
    assert set(model.actions(fresh[0].state)) == set(fresh[0].actions)


def test_subtypes_and_an_offer_of_legal_actions_only():
    model = WorldModel(Bias.from_text(FLEET_BIAS)).fit(random_log(fleet(4), 200, length=4))
    fresh = random_log(fleet(7), 20, seed=1, length=4)
    assert_exact(model, fresh)
    assert all(set(model.actions(step.state)) == set(step.actions) for step in fresh)


def test_prediction_does_not_list_the_ground_atoms(monkeypatch):
    model, world, asked = (
        blocks_model(),
        BlocksWorld(start=[[f"x{n}"] for n in range(30)] + ["ab"]),
        [],
    )
    leaves = Learner.leaves
    monkeypatch.setattr(Learner, "leaves", lambda s, f, a: asked.extend(a) or leaves(s, f, a))
    state, _ = world.reset(seed=0)
    assert (
        set(model.probabilities(state, ("move", "b", "x7"))) == world.step(("move", "b", "x7"))[0]
    )
    assert len(asked) <= 6


def test_a_slip_has_its_probability():
    chances = blocks_model(0.2).probabilities(START, MOVE)
    assert set(chances) == LANDED | SLIPPED
    for atom, chance in chances.items():
        assert chance == pytest.approx(0.8 * (atom in LANDED) + 0.2 * (atom in SLIPPED), abs=0.06)


def test_a_slipping_block_lands_in_exactly_one_place():
    model = blocks_model(0.2)
    drawn = Counter(model.sample(START, MOVE, seed=seed) for seed in range(200))
    assert set(drawn) == {LANDED, SLIPPED}
    assert drawn[SLIPPED] / 200 == pytest.approx(0.2, abs=0.09)
    assert model.sample(START, MOVE, seed=5) == model.sample(START, MOVE, seed=5)


def coins():
    """Two coins that always fall alike."""
    heads = {("first",), ("second",)}
    return Scripted(
        lambda _: (),
        lambda _: [("toss",)],
        lambda s, a, r: (heads if r.random() < 0.5 else (), 0, True),
    )


@pytest.mark.parametrize(("refit", "dependencies", "kinds"), [(False, False, 4), (True, True, 2)])
def test_only_dependencies_keep_two_coins_alike(refit, dependencies, kinds):
    bias = Bias.from_text("state(first). state(second). action(toss).")
    model = WorldModel(bias, refit=refit, dependencies=dependencies).fit(random_log(coins(), 300))
    assert len({model.sample(frozenset(), ("toss",)) for _ in range(60)}) == kinds
    assert model.probabilities(frozenset(), ("toss",))["first",] == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("refit", [True, False])
def test_sampling_few_false_atoms_does_not_inflate_a_rare_event(refit):
    names = [f"n{number}" for number in range(40)]
    nodes = {("node", name) for name in names}

    def rule(state, action, random):
        return nodes | {("spark", name) for name in names if random.random() < 0.05}, 0, True

    world = Scripted(lambda _: nodes, lambda _: [("wait",)], rule)
    bias = Bias.from_text("state(node(node)). state(spark(node)). action(wait).")
    model = WorldModel(bias, refit=refit).fit(random_log(world, 150))
    chances = model.probabilities(frozenset(nodes), ("wait",))
    assert np.mean([chances["spark", name] for name in names]) == pytest.approx(0.05, abs=0.01)


def test_every_atom_has_an_expected_weight_of_one(blocks_bias):
    domain = Domain(blocks_bias, [("block", name) for name in "abcd"])
    atoms = [("on", *pair) for pair in itertools.product("abcd", repeat=2)]
    random, totals = np.random.default_rng(0), Counter()
    for _ in range(3000):
        draws = [(domain.drawn("on", ("block", "block"), 6, random), lambda _: True)]
        for atom, weight in stratified([(atoms[:2], 5), (atoms[1:8], 3)], draws, random):
            totals[atom] += weight / 3000
    assert totals == pytest.approx(dict.fromkeys(atoms, 1), abs=0.1)


def test_a_wrong_early_split_is_undone():
    bias = Bias.from_text("state(decoy). state(cause). state(effect). action(go).")
    cause, decoy, effect = ("cause",), ("decoy",), ("effect",)

    def steps(*states):
        return [({*s}, ("go",), 0, {*s, effect} if cause in s else {*s}) for s in states] * 30

    model = WorldModel(bias)
    assert "decoy" in model.fit(steps([cause, decoy], [])).draw("precondition")
    tree = model.fit(steps([cause], [decoy])).draw("precondition")
    assert "cause" in tree
    assert "decoy" not in tree


def test_scores_by_hand():
    scores = {"p/1": Score(), "q/0": Score()}
    changes = {("p", 1): 0.25, ("p", 2): 0.75, ("p", 3): 0.9}
    add_scores(scores, frozenset({("p", 1), ("q",)}), changes, frozenset({("p", 1), ("p", 3)}))
    assert scores["p/1"] == Score(1, 1, 1, pytest.approx(-math.log(0.25 * 0.25 * 0.9)))
    assert scores["q/0"] == Score(1, 1, 0, pytest.approx(-math.log(1e-6)))


def test_a_transition_is_scored_before_it_is_learned(blocks_bias):
    log = [Logged(START, MOVE, 0, LANDED)] * 20
    model = WorldModel(blocks_bias).fit(log)
    assert (model.scores["on/2"].false_positives, model.scores["on/2"].false_negatives) == (20, 20)
    assert model.score(log)["on/2"] == Score(20, 0, 0, 0.0)
    assert model.transitions == 20


@pytest.mark.parametrize("slip", [0.0, 0.2])
def test_plain_swipl_gives_the_same_answers(slip, tmp_path):
    model, queries, expected = blocks_model(slip), [], []
    for step in random_log(BlocksWorld(3, slip=slip), 25, seed=3):
        action, chances = atom_text(step.action), model.probabilities(step.state, step.action)
        for atom in sorted({*chances, *step.state, ("clear", "floor")}):
            queries.append((step.state, f"next_probability({atom_text(atom)}, {action}, Answer)"))
            expected.append(chances.get(atom, 0))
        both = step.state | {("next_fact", fact) for fact in step.next_state}
        queries.append((both, f"expected_reward({action}, Answer)"))
        queries.append((both, f"end_probability({action}, Answer)"))
        queries.append((step.state, f"offer_probability({action}, Answer)"))
        expected += [step.reward, step.terminated, 1]
    answers = swipl(tmp_path, model.to_prolog(), queries)
    assert list(map(float, answers)) == pytest.approx(list(map(float, expected)))


def test_a_copy_predicts_and_learns_alike():
    first = pickle.loads(pickle.dumps(blocks_model(0.2)))
    assert first.to_prolog() == blocks_model(0.2).to_prolog()
    assert first.fit([(START, MOVE, 0, LANDED)]).transitions == blocks_model(0.2).transitions + 1


def test_an_untrained_model_expects_no_change(blocks_bias):
    assert WorldModel(blocks_bias).probabilities(START, MOVE) == dict.fromkeys(START, 1)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda model: model.fit(3), "list of transitions"),
        (lambda model: model.fit([(START, MOVE, LANDED)]), "a transition is"),
        (lambda model: model.fit([(START, MOVE, LANDED, 0)]), "finite number"),
        (lambda model: model.fit([(START, MOVE, 0, LANDED, [MOVE])]), "terminated"),
        (lambda model: model.probabilities(START, ("fly", "a")), "undeclared action"),
        (lambda model: model.probabilities(START, "move"), "malformed atom"),
        (lambda model: model.probabilities("on(a, b)", MOVE), "a state is"),
        (lambda model: model.sample(START, MOVE, seed=-1), "seed"),
        (lambda model: model.draw("claer"), "did you mean 'clear/1'"),
        (lambda model: WorldModel(model.bias.extended("afterwards(_).")), "afterwards/1"),
        (lambda model: WorldModel("blocks"), "expected a Bias"),
    ],
)
def test_bad_input_is_refused(blocks_bias, use, message):
    with pytest.raises(RelRLError, match=message):
        use(WorldModel(blocks_bias))


def test_what_the_transitions_do_not_say_is_refused():
    log = random_log(corridor(), 200)
    bias, last = Bias.from_text(CORRIDOR_BIAS), next(step for step in log if step.terminated)
    bare = [(s.state, s.action, s.reward, s.next_state) for s in log]
    model, step = WorldModel(bias).fit(bare), (last.state, last.action, last.next_state)
    assert model.reward(*step) == 1
    for ask in (lambda: model.actions(last.state), lambda: model.draw("offer")):
        with pytest.raises(RelRLError, match="sixth field"):
            ask()
    with pytest.raises(RelRLError, match="fifth field"):
        pickle.loads(pickle.dumps(model)).end_probability(*step)
    assert "end_probability" not in model.to_prolog()
    assert "offer_probability" not in model.to_prolog()
    # Steps that say nothing of their end are not taken for steps that go on.
    assert model.fit(log).end_probability(*step) == 1
    assert set(model.actions(last.state)) == set(last.actions)
    marked = [(*b, True) if s.terminated else b for b, s in zip(bare, log, strict=True)]
    model = WorldModel(bias).fit(marked)
    ends = [model.end_probability(s.state, s.action, s.next_state) for s in log]
    assert ends == [s.terminated for s in log]


def test_an_action_that_was_never_taken_is_not_guessed_at():
    dark, lit = frozenset(), frozenset({("lit",)})
    model = WorldModel(Bias.from_text(CORRIDOR_BIAS)).fit([(dark, ("switch",), 0, lit)])
    with pytest.raises(RelRLError, match="what go/1 does: no transition took it"):
        model.probabilities(lit, ("go", "east"))


def test_a_log_with_a_fault_teaches_nothing(blocks_bias):
    model = WorldModel(blocks_bias)
    other = [("move", "c", "floor")]
    with pytest.raises(RelRLError, match=r"transitions\[40\]: .* not among the actions on offer"):
        model.fit([(START, MOVE, 0, LANDED)] * 40 + [(START, MOVE, 0, LANDED, False, other)])
    assert model.transitions == 0


def test_state_predicates_may_have_the_names_of_prologs_own():
    bias = Bias.from_text("state(number(card)). state(length(card, size)). action(draw(card)).")

    def step(card):
        state = frozenset({("number", card), ("length", card, "long")})
        return state, ("draw", card), 0, state - {("number", card)} | {("length", card, "none")}

    model = WorldModel(bias).fit(map(step, "abcdef" * 5))
    state, action, _, following = step("a")
    assert model.probabilities(state, action) == dict.fromkeys(following, 1)
