"""Tests on an episode's whole past: what they mean, what they cost, and that they carry over."""

import runpy

import numpy as np
import pytest
from agent_checks import wander
from support import ROOT, choice_query, swipl
from utree_support import choices_in_swipl

import relrl_logic
from relrl_logic import Bias, Policy, RelRLError, UTreeAgent, evaluate
from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.history import LIFTED
from relrl_logic.agents.utree.restructuring import branch
from relrl_logic.logic.query import Path, Test, joined, variable
from relrl_logic.logic.terms import atom_text
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import write_tests
from relrl_logic.trees.tree import Node
from relrl_logic.worlds import TMaze

STORIES = runpy.run_path(str(ROOT / "benchmarks" / "utree_stories.py"))
THINGS = ["a", "B b", "c{0}", *"defghijkl"]
YARD = """
state(at(thing, place)). state(lit(thing)). state(bell). state(heat(number)). action(take(thing)).
type(dark(thing)). dark(X) :- at(X, _), \\+ lit(X).
type(absent(thing)). absent(X) :- \\+ at(X, _).
rmode(at(+X, +-P)). rmode(at(+X, #)). rmode(lit(+-X)). rmode(bell). rmode(dark(+X)).
rmode(absent(+X)). rmode((heat(H), H > #)). rmode((at(+X, P), at(Y, P), lit(Y))).
"""


class Yard:
    """Things that come and go at random, for ever."""

    def reset(self, seed=None):
        self.random = np.random.default_rng(seed)
        return self.step(None)[0], {}

    def actions(self):
        return [("take", thing) for thing in THINGS]

    def step(self, action):
        first, second, lit = (THINGS[n] for n in self.random.integers(len(THINGS), size=3))
        place, heat, *shown = self.random.integers(3, size=5).tolist()
        facts = [("lit", first), ("bell",), ("heat", heat)]
        state = {("at", first, f"p{place}"), ("at", second, "p0"), ("lit", lit)}
        state |= {fact for fact, draw in zip(facts, shown, strict=True) if not draw}
        return frozenset(state), 0.0, False, False, {}


@pytest.fixture(scope="module")
def yard():
    """An agent with no tests, and its candidates."""
    agent = UTreeAgent(Bias.from_text(YARD), history=1).learn(Yard(), episodes=2, max_steps=30)
    outcomes, top = agent.learner.outcomes, Path(agent.learner.q.trees[0].head)
    rows = outcomes.catch_up().rows
    return agent, top, Distinctions(agent.language, outcomes, rows, 600, np.random.default_rng(0))


def about_the_past(yard):
    agent, top, sampler = yard
    tests = [test for group in sampler.single(top, sampler.rows).groups for test in group]
    return [t for t in [*tests, *sampler.chained(top, 2)] if agent.learner.q.recall.registers([t])]


def with_tests(tests, bias=YARD, values=None, **options):
    """An agent whose one tree asks the tests in turn, and likes an earlier one better."""
    agent = UTreeAgent(Bias.from_text(bias), **{"history": 1} | options)
    node = Node(((LIFTED, 0.0),))
    for test, value in zip(tests[::-1], values or range(1, len(tests) + 1), strict=True):
        node = branch(test, Node(((LIFTED, float(value)),)), node)
    tree = agent.learner.q.trees[0]
    agent._learned = [type(tree)(agent.theory, tree.head, node), *agent.learner.q.trees[1:]], [], []
    return agent


def story(name, bias, steps):
    bias = Bias.from_file(ROOT / "benchmarks" / "biases" / "memory" / f"{bias}.pl")
    return UTreeAgent(bias).learn(STORIES[name](), steps=steps)


@pytest.fixture(scope="module")
def keys():
    return story("Keys", "keys", 300)


def test_each_kind_of_test_is_offered_but_none_on_a_rule_that_cannot_list_its_answers(yard):
    texts = write_tests(yard[0].theory, yard[1], about_the_past(yard))
    assert {
        "earlier(lit(Thing1))",
        "earlier(dark(Thing1))",
        "earlier(did_take(Thing1))",
        "earlier(heat(Number)), Number > 1",
        "when_last(dark(_), dark(Thing1))",
        "when_last(at(Thing1, _), at(Thing1, p1))",
        "when_last(bell, dark(Thing1))",
        "when_last(lit(Thing1), bell)",
    } <= {text.replace("heat(X), X", "heat(Number), Number") for text in texts}
    assert [text for text in texts if text.startswith("when_last((") and ";" in text]
    assert not [text for text in texts if "(absent" in text or ", absent(Thing1))" in text]


def test_stored_outcomes_are_those_of_a_search_through_the_episode(yard, tmp_path):
    agent, top, _ = yard
    outcomes, store = agent.learner.outcomes, agent.learner.store
    tests, holds = outcomes.matrix(top, about_the_past(yard), outcomes.data.rows[30:])
    clauses = [
        f"test({number}, Thing1, S) :- S = s(Past, Now), in(Now, Past, ({text}))."
        for number, text in enumerate(write_tests(agent.theory, top, tests))
    ]
    plain = """:- style_check(-singleton).
        in(F, P, (A, B)) :- !, in(F, P, A), in(F, P, B).
        in(F, P, (A ; B)) :- !, ( in(F, P, A) ; in(F, P, B) ).
        in(_, P, earlier(G)) :- !, setof(G, F^(member(F, P), in(F, [], G)), Gs), member(G, Gs).
        in(_, P, when_last(E, G)) :- !, once(( member(F, P), \\+ \\+ in(F, [], E) )), in(F, [], G).
        in(F, _, dark(X)) :- !, member(at(X, _), F), \\+ member(lit(X), F).
        in(F, _, absent(X)) :- !, \\+ member(at(X, _), F).
        in(_, _, A > B) :- !, A > B.
        in(F, _, G) :- member(G, F).
    """
    past, queries = [], []
    for instance in range(30, 60):
        state, action, _ = store.transition(instance)
        facts = sorted(map(atom_text, state.facts))
        steps = f"s([{','.join(past)}], [{','.join(facts)}])"
        bit = f"between(0, {len(tests) - 1}, N), ( test(N, X, S) -> B = 1 ; B = 0 )"
        bits = f"findall(B, ({bit}), Answer)"
        queries.append(((), f"take(X) = {atom_text(action)}, S = {steps}, {bits}"))
        done = [atom_text(("did_take", action[1])), "did_something"]
        past.insert(0, f"[{','.join(facts + done)}]")
    expected = swipl(tmp_path, "\n".join([plain, *clauses]), queries)
    assert [str(row).replace(" ", "") for row in holds.astype(int).tolist()] == expected
    assert holds.any(axis=0).sum() > 200


@pytest.mark.parametrize("seed", range(2))
def test_swipl_chooses_as_act_does_from_the_whole_past_or_the_part_it_keeps(yard, seed, tmp_path):
    tests = [test for test in about_the_past(yard) if 0 in test.variables]
    drawn = np.random.default_rng(seed).permutation(len(tests))[:6]
    agent, walk = with_tests([tests[n] for n in drawn]), list(wander(Yard(), seed, 12))
    expected = [str(offer.index(agent.act(state, offer))) for state, offer in walk]
    assert len(set(expected)) > 3
    assert choices_in_swipl(tmp_path, agent, walk) == expected
    assert remembering(tmp_path, agent, walk) == expected


def remembering(folder, agent, walk, then=()):
    queries = [
        (s, f"{choice_query(s, offer)[1]}, remember([{','.join(map(atom_text, s))}], Best)")
        for s, offer in walk
    ]
    return swipl(folder, agent.to_prolog(), [*queries, *then])


def test_what_was_learned_on_short_delays_holds_for_a_long_one(keys, tmp_path):
    assert "└── earlier(shown(Key1)) ?\n    ├── yes: 1 " in keys.draw()
    far = STORIES["Keys"]([50], [6])
    assert evaluate(keys, far, episodes=10, max_steps=60).success_rate == 1
    walk = list(wander(far, 0, 60))
    ((_, right),) = walk[0][0]
    count = ((), "past_steps(Past), length(Past, Answer)")
    *_, chosen, kept = remembering(tmp_path, keys, walk, [count])
    assert walk[-1][1][int(chosen)] == ("use", right)
    assert int(kept) == 5


@pytest.mark.parametrize(
    ("name", "bias", "test"),
    [
        ("LastShown", "keys", "when_last(shown(_), shown(Key1))"),
        ("Bell", "keys", "when_last(bell, glint(Key1))"),
        ("Visitors", "visitors", "visitor(Person1), earlier(visitor(Person1))"),
    ],
)
def test_other_kinds_of_memory_carry_over(name, bias, test):
    agent = story(name, bias, 400)
    assert test in agent.draw()
    assert evaluate(agent, STORIES[name]([30], [6]), episodes=6, max_steps=100).success_rate == 1


def test_a_fixed_lag_gives_way_to_a_test_on_the_whole_past_that_does_as_well():
    agent = UTreeAgent(Bias.builtin("tmaze"), history=2, recall=False)
    tree = agent.learn(TMaze(2, 0), steps=150).learner.q.trees[0]
    assert "steps_ago(2, cue(" in agent.draw()
    agent = UTreeAgent(Bias.builtin("tmaze"), history=2)
    agent._learned = [type(tree)(agent.theory, agent.learner.q.trees[0].head, tree.root)], [], []
    agent._schedule.next_revision = 150
    agent.learn(TMaze(2, 0), steps=160)
    assert evaluate(agent, TMaze(9, 0), episodes=10).success_rate == 1


def test_a_chain_has_forms_without_its_lag(yard):
    agent, top, sampler = yard
    seen = Test((("lit", variable(1)),), ("thing",)).at(-1)
    chain = joined([seen, Test((("dark", variable(1)),))])
    texts = write_tests(agent.theory, top, sampler.without_lags(top, chain))
    assert "earlier(lit(Thing2)), dark(Thing2)" in texts
    assert "when_last(bell, lit(Thing2)), dark(Thing2)" in texts


def test_explain_tells_what_is_remembered_until_reset(keys):
    door, offer = frozenset({("at_door",)}), [("use", "t0"), ("use", "t1")]
    keys.reset()
    for state in [{("shown", "t1")}, *[{("glint", "t0")}] * 9]:
        keys.act(state, [("walk",)])
    why = keys.explain(door, offer)
    assert why.action == ("use", "t1")
    assert "earlier(shown(t1))" in why.remembered
    assert "earlier(shown(t1))" in str(why).partition("\nremembers: ")[2]
    keys.reset()
    assert keys.explain(door, offer).remembered == []


def test_a_policy_file_that_needs_the_past_is_refused(tmp_path):
    (tmp_path / "p.pl").write_text(with_tests([LIT_EARLIER]).to_prolog())
    with pytest.raises(RelRLError, match="earlier steps"):
        Policy.from_file(tmp_path / "p.pl")


LIT_EARLIER = Test((("earlier", ("lit", variable(0))),))


def test_the_work_of_a_step_hardly_grows_with_what_is_remembered(monkeypatch):
    sent, store = [], Theory.store_texts

    def counting(theory, facts):
        sent.extend(facts := list(facts))
        return store(theory, facts)

    monkeypatch.setattr(Theory, "store_texts", counting)
    agent, counts = with_tests([LIT_EARLIER]), []
    for step in range(1000):
        offer = [("take", f"t{step}"), ("take", f"t{step // 2}")]
        assert agent.act({("lit", f"t{step}")}, offer) == offer[step > 0]
        counts.append(len(sent))
    assert counts[-1] / 1000 < 2 * counts[99] / 100 < 20


def test_a_cue_outlives_the_instance_that_saw_it_and_a_saved_file(tmp_path):
    class Endless(Yard):
        def reset(self, seed=None):
            return frozenset({("lit", "a")}), {}

        def step(self, action):
            return frozenset(), 0.0, False, False, {}

    agent = UTreeAgent(Bias.from_text(YARD), memory=100).learn(Endless(), steps=250, max_steps=999)
    agent.save(tmp_path / "agent")
    for each in (agent, relrl_logic.load(tmp_path / "agent")):
        outcomes, top = each.learner.outcomes, Path(each.learner.q.trees[0].head)
        rows = outcomes.catch_up().rows
        assert len(rows) <= 100
        assert outcomes.holds(top, Test((("earlier", ("lit", "a")),)), rows).all()


def test_outcomes_are_the_same_where_views_are_given_up(yard, monkeypatch):
    agent, top, sampler = yard
    known, tests = agent.learner.outcomes, about_the_past(yard)[::10]
    expected = known.matrix(top, tests, sampler.rows)[1]
    monkeypatch.setattr("relrl_logic.agents.utree.outcomes._TRIED_DECISIONS", 3)
    anew = type(known)(known.recall, known.store)
    assert (anew.matrix(top, tests, sampler.rows)[1] == expected).all()


def test_among_very_many_actions_the_choice_is_the_same():
    things = [f"t{number}" for number in range(300)]
    offer = [("take", thing) for thing in things] + [("wait", thing) for thing in things]
    state = frozenset(("at", thing, "p0") for thing in things)
    here = Test((("at", variable(0), "p0"),))
    agent = with_tests([LIT_EARLIER, here], f"{YARD} action(wait(time)).")
    ground = agent.learner.q.leaves[-1]
    assert agent.act(state | {("lit", "t217")}, offer) == ("take", "t0")
    assert agent.act(state, offer) == agent.explain(state, offer).action == ("take", "t217")
    ground.value = ((("wait", "t9"), 3.0), (("wait", "t1"), 0.5))
    agent._learned = agent.learner.q.trees, [], []
    assert agent.act(state, offer) == agent.explain(state, offer).action == ("wait", "t9")


def test_a_bias_may_use_the_names_itself(tmp_path):
    bias = Bias.from_text(
        "state(shown(key)). state(glint(key)). state(at_door). action(walk). action(use(key)). "
        "type(earlier(key)). earlier(K) :- shown(K). remember(_, _). rmode(earlier(+K))."
    )
    agent = UTreeAgent(bias, history=0, recall=True).learn(STORIES["Keys"](), steps=300)
    assert "earlier_(earlier(Key1))" in agent.draw()
    walk = list(wander(STORIES["Keys"]([7]), 1, 10))
    expected = [str(offer.index(agent.act(state, offer))) for state, offer in walk]
    assert choices_in_swipl(tmp_path, agent, walk) == expected
