"""Prolog files as policies."""

import codecs
import pickle
import threading

import pytest
from agent_checks import wander
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT
from test_exports import BINARY, RULES, UNARY, declared, one_rule, plain_choices, situations

import relrl_logic
from relrl_logic import Bias, RelRLError, RelRLWarning
from relrl_logic.logic import engine
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.theory import Theory
from relrl_logic.policy import runner
from relrl_logic.policy.decision import Decision, Followable, RuleBased
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.policy.kept import KeptRules, bias_for
from relrl_logic.policy.program import Policy
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.worlds import BlocksWorld

LAST = "best_action([Action|_], Action).\n"
EAT = "best_action(Actions, eat(X)) :- member(eat(X), Actions), ripe(X), !.\n"
GOALS = "best_action(Actions, A) :- goal_action(A), memberchk(A, Actions), !.\n"
MENU = [("eat", "pear"), ("eat", "fig"), ("eat", "plum")]
FIG = frozenset({("ripe", "fig"), ("weather", "fine")})


@pytest.mark.parametrize(
    "text",
    [
        EAT + LAST,
        ":- dynamic ripe/1.\n" + EAT + LAST,
        ":- dynamic((ripe/1, unused/2) as incremental).\n" + EAT + LAST,
        "#!/usr/bin/env swipl\n:- initialization(main).\nmain :- halt.\n" + EAT + LAST,
        ":- module(m, [best_action/2, op(200, xf, ok)]).\nX ok :- user:ripe(X).\n"
        + EAT.replace("ripe(X)", "m:(X ok)")
        + LAST,
        ":- table good/1.\ngood(X) :- ripe(X).\n" + EAT.replace("ripe", "good") + LAST,
        "best_action(As, A), member(A, As), A = eat(X), ripe(X) => true.\n"
        "best_action(As, A) => As = [A|_].",
        EAT.replace("ripe(X)", "atom_concat(ri, pe, P), catch(call(P, X), _, fail)") + LAST,
        GOALS + LAST + "goal_action(eat(X)) :- ripe(X).",
    ],
)
def test_a_program_written_by_hand_serves(text):
    policy = Policy.from_text(text)
    states = [frozenset(), FIG, frozenset({("ripe", "plum")}), frozenset(), FIG]
    chosen = [policy.act(state, MENU)[1] for state in states]
    assert chosen == ["pear", "fig", "plum", "pear", "fig"]


def test_it_says_which_rule_chose_and_why():
    policy = Policy.from_text(f"% é\n{GOALS}{EAT}{LAST}goal_action(eat(X)) :-\n  sweet(X).")
    assert isinstance(policy, RuleBased)
    assert isinstance(policy, Followable)
    assert policy.rule_texts() == ["goal_action(eat(X)) :-\n  sweet(X).", EAT.strip()]
    assert policy.decide(FIG | {("sweet", "kiwi"), ("sweet", "plum")}, MENU) == (MENU[2], 0)
    assert policy.decide(FIG, MENU) == (MENU[1], 1)
    assert policy.decide(frozenset(), MENU) == (MENU[0], None)
    assert str(policy.explain(FIG, MENU)) == (
        f"eat(fig), by rule 2\n{EAT}where X = fig\nalso on offer: eat(pear), eat(plum)"
    )


@pytest.mark.parametrize("kind", ["fitted", "tg", "lookahead"])
def test_an_exported_agent_comes_back_the_same(kind):
    agent = relrl_logic.load(ROOT / f"tests/saved/v1-{kind}.json")
    policy = Policy.from_text(agent.to_prolog(), trusted=False)
    assert policy.memoryless
    for seed in range(4):
        for state, actions in wander(BlocksWorld((4, 9), "unstack"), seed):
            assert policy.act(state, actions) == agent.act(state, actions)


@given(*map(st.sampled_from, (UNARY, BINARY, RULES)), st.integers(0, 99))
def test_so_does_one_with_any_names_and_rules(mark, edge, rules, seed):
    choose, program = one_rule(declared(mark, edge, "pick", rules))
    policy = Policy.from_text(program, trusted="atom_concat" in rules)
    for facts, actions in situations(mark, edge, "pick", seed):
        assert policy.act(facts, actions) == actions[choose(frozenset(facts), actions)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(a).", "p.pl: a policy needs clauses for best_action"),
        ("\nbest_action(_, X) :- ripe(X.", "p.pl:2: .*Syntax"),
        ("\nbest_action(_, eat(kiwi)).", r"p.pl:2: .*eat\(kiwi\), which is not on offer"),
        ("\nbest_action(_, eat(_)).", r"p.pl:2: .*eat\(_\), which is not on offer"),
        (EAT.replace("ripe", "sweet"), r"(?s)p.pl:1: .*no answer.*p.pl:1: sweet/1 has no clauses"),
        (
            EAT.replace("ripe", "p") + "\np(a).\np(X) :- ripe(X), X > 1.",
            "p.pl:4: .*fig.*rule at .*p.pl:1",
        ),
        (EAT.replace("ripe", "p") + "p(X) :- p(X).", "p.pl:2: no answer within the limit"),
        (":- dynamic ripe/1.\n" + EAT.replace("ripe", "rip"), "p.pl:2: unknown predicate rip/1"),
        (EAT.replace("ripe(X)", "halt"), "p.pl:1: halt is not allowed"),
        (EAT + "ripe(plum).", "p.pl:2: .*would hide the world's facts"),
        (EAT.replace("ripe", "number") + LAST, r"p.pl:1: .*dynamic number_/1"),
        (
            ":- dynamic past_steps/1.\nsteps_ago(_, _).\nbest_action([A], A) :- steps_ago(1, a).",
            "p.pl:2: .*earlier steps",
        ),
    ],
)
def test_a_mistake_is_reported_with_its_line(text, message, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MOST_INFERENCES", 100_000)
    monkeypatch.setattr(runner, "_MOST_TRACED", 100_000)
    (tmp_path / "p.pl").write_text(text)
    with pytest.raises(RelRLError, match=message):
        Policy.from_file(tmp_path / "p.pl").act(FIG | {("number", "fig")}, MENU)


def test_misspellings_are_found():
    with pytest.warns(RelRLWarning, match=r"<policy>:1: rpie/1 .* Did you mean ripe/1"):
        Policy.from_text(EAT.replace("ripe", "rpie") + LAST).act(FIG, MENU)
    exported = one_rule(declared("mark", "edge", "pick", RULES[0]))[1]
    with pytest.raises(RelRLError, match=r"<policy>:\d+: unknown predicate god/1"):
        Policy.from_text(exported.replace("good(T)", "god(T)"))


def test_an_untrusted_policy_runs_nothing_unsafe(tmp_path):
    touch = f"open('{tmp_path}/made', write, S), close(S)"
    for text in (f":- {touch}.\n{LAST}", f"best_action([A|_], A) :- p.\np :- {touch}."):
        with pytest.raises(RelRLError, match=r"<policy>:1: .*sandbox"):
            Policy.from_text(text, trusted=False)
        assert Policy.from_text(text, trusted=None).to_prolog() == text
    assert not list(tmp_path.iterdir())


def test_files_as_people_save_them(tmp_path):
    folder = tmp_path / "mes règles"
    folder.mkdir()
    texts = {
        "main.pl": ":- use_module(aide).\n" + EAT.replace("ripe", "aide:mûr") + LAST,
        "aide.pl": ":- module(aide, [mûr/1]).\nmûr(X) :- user:ripe(X).\n",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    policy = Policy.from_file(folder / "main.pl")
    (folder / "main.pl").write_text(texts["main.pl"] + "mûr(plum).", encoding="utf-8")
    with pytest.raises(RelRLError, match="also defined"):
        Policy.from_file(folder / "main.pl")
    (folder / "aide.pl").unlink()
    for each in (policy, pickle.loads(pickle.dumps(policy)), Policy.from_text(policy.to_prolog())):
        assert each.act(FIG, MENU) == ("eat", "fig")


def test_a_policy_may_remember_until_reset():
    policy = Policy.from_text(
        "best_action(As, A) :- member(A, As), \\+ done(A), !, assertz(done(A))."
    )
    assert (policy.memoryless, policy.follow(FIG)) == (False, None)
    assert policy.explain(FIG, MENU).action == MENU[0]
    assert [policy.act(FIG, MENU) for _ in MENU] == MENU
    policy.reset()
    assert policy.act(FIG, MENU) == MENU[0]


def test_a_random_policy_repeats_itself_in_another_run():
    first, second = (Policy.from_text("best_action(As, A) :- random_member(A, As).") for _ in "ab")
    choices = [first.act(FIG, MENU) for _ in range(20)]
    assert len(set(choices)) == 3
    assert choices == [second.act(FIG, MENU) for _ in range(20)]


facts = st.tuples(st.just("f"), st.integers(0, 120))


@given(
    st.frozensets(facts, min_size=30),
    st.lists(st.tuples(*[st.frozensets(facts, max_size=4)] * 2, st.booleans()), max_size=12),
)
def test_facts_stay_in_order_as_the_state_changes(state, changes):
    policy = Policy.from_text(GOALS + LAST + "goal_action(all(Xs)) :- findall(X, f(X), Xs).")
    follower = policy.follow(state)
    for added, deleted, interrupted in changes:
        state = (state - deleted) | added
        follower.update(added, deleted)
        if interrupted:
            policy.act(frozenset(added), MENU)
        expected = ("all", ("[]", *sorted((x for _, x in state), key=str)))
        assert follower.propose() == Decision(expected, 0)
        assert follower.decide([*MENU, expected]) == Decision(expected, 0)


def test_only_tables_that_depend_on_a_change_are_cleared():
    def solved():
        return engine.ask("get_flag(relrl_test)")

    policy = Policy.from_text(f"""{GOALS}{LAST}
        goal_action(go(Y)) :- here(X), steps(P, N), P == X, road(X, Y), steps(Q, M), Q == Y, M < N.
        :- table here/1, steps(_, min).
        here(X) :- at(X).
        steps(X, 0) :- shop(X), system:flag(relrl_test, N, N + 1).
        steps(X, N) :- steps(Y, M), road(X, Y), N is M + 1.
    """)
    roads = {("road", a, a + step) for a in range(9) for step in (-1, 1)}
    follower = policy.follow(frozenset({*roads, ("at", 4), ("shop", 8)}))
    assert follower.propose().action == ("go", 5)
    before = solved()
    follower.update([("at", 5)], [("at", 4)])
    assert follower.propose().action == ("go", 6)
    assert solved() == before > 0
    follower.update([("shop", 0)], [("shop", 8)])
    thread = threading.Thread(target=follower.propose)
    thread.start()
    thread.join()
    assert follower.propose().action == ("go", 4)


KEPT_BIAS = """state(mark(t)). state(edge(t, t)). action(pick(t)). rmode(good(+X)).
good(X) :- edge(X, Y), linked(Y).
linked(X) :- edge(X, _).
last(X, X).
"""
KEEP = "best_action(As, pick(X)) :- member(pick(X), As), {}, !.\n"


@pytest.mark.parametrize(
    ("goal", "rest", "unchanged"),
    [
        ("mark(X)", LAST, True),
        ("linked(X), mark(X)", "linked(X) :- edge(X, _).", True),
        ("mine(X)", "mine(X) :- edge(X, _), \\+ heavy(X), mark(X).", True),
        ("linked(X)", "linked(X) :- mark(X).", False),
        ("good(X)", "good(X) :- edge(X, Y), linked(Y).\nlinked(X) :- mark(X).", False),
        ("findall(Y, mark(Y), Ys), last(Ys, X)", "", False),
        ("mark(X)", "mark(X) :- edge(X, X).", False),
        ("X ~> _, mark(X)", "X ~> Y :- edge(X, Y).", False),
        ("linked(X)", ":- table linked/1.\nlinked(X) :- mark(X).\nlinked(X) :- linked(X).", False),
    ],
)
def test_kept_rules_come_first_in_one_program(tmp_path, goal, rest, unchanged):
    policy = Policy.from_text(f":- op(700, xfx, ~>).\n% mine\n{KEEP.format(goal)}{rest}")
    alone = Policy.from_text(f"{policy.to_prolog()}\n{LAST if rest != LAST else ''}")
    theory = Theory(bias_for(policy, Bias.from_text(KEPT_BIAS)))
    kept, head = KeptRules(policy, theory), Head("pick", ("t",))
    test = Language(theory).candidates(Path(head)).ready[0]
    learned = DecisionList(theory, [head], [Rule(Path(head, (test,)), 1)])
    program = ProgramText(theory, "", learned.paths)
    learned.add_to(program)
    kept.add_to(program)
    assert (f"% mine\n{KEEP.format(goal)}" in str(program)) == unchanged
    cases, expected, fired = list(situations("mark", "edge", "pick", 0, 30)), [], set()
    for state, actions in cases:
        decision, own = kept.decide(state, actions), alone.decide(state, actions)
        assert decision == (None if own.rule is None else own)
        fired.add(own.rule)
        position = learned.choose(theory.store(state), actions)
        expected.append(actions.index(own.action) if decision else position)
    assert fired == {0, None}
    assert plain_choices(tmp_path, str(program), cases) == expected


def test_a_kept_rule_may_call_the_bias():
    kept = KeptRules(Policy.from_text(KEEP.format("linked(X)")), Theory(Bias.from_text(KEPT_BIAS)))
    offer = [("pick", "a"), ("pick", "b")]
    assert kept.decide(frozenset({("edge", "b", "a")}), offer) == (offer[1], 0)
