"""Whatever the names of predicates, and whatever the rules do, plain swipl agrees with act."""

import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import swipl

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.language import Language
from relrl_logic.logic.names import spellings, state_declaration
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.terms import atom_text, list_text, quote
from relrl_logic.logic.theory import Theory
from relrl_logic.policy.decision_list import DecisionList, Rule
from relrl_logic.trees.clauses import ProgramText
from relrl_logic.worlds import PrologWorld

UNARY = [
    *("mark", "number", "atom", "var", "string", "call", "once", "not", "action", "state", "type"),
    *("table", "dynamic", "goal_action", "portray", "snapshot", "halt", "close", "number_", "Big"),
    *("relrl_state", "\\+", "-", "$v", "at@", "été", "is_list", "ignore", "assertz", "rmode"),
]
BINARY = [
    *("edge", "member", "length", "is", "succ", "last", "best_action", "q_value", "memberchk"),
    *("forall", "sort", "format", "term_expansion", "resource", "as", "mod", "max_list", "dif"),
    *("=", "<", ",", ";", ":", ":-", "-->", ">>", "^", "/", "relrl_goal", "?=", "apply"),
]
OBJECTS = ["a", "b", "a-1", "Z", "été", "zed", 9, 10, "+", ("at", "a", 2.5)]

# MARK and EDGE stand for the two state predicates.
RULES = [
    "good(X) :- MARK(X).",
    "good(X) :- EDGE(X, Y), \\+ MARK(Y).",
    "good(X) :- EDGE(_, Y), !, X == Y.",
    "good(X) :- findall(Y, MARK(Y), [_, X|_]).",
    "good(X) :- setof(Y, Z^EDGE(Y, Z), Ys), exclude(MARK, Ys, [X|_]).",
    ":- use_module(library(yall)).\ngood(X) :- include([Y]>>EDGE(Y, X), [a, b, 9], [_|_]).",
    "good(X) :- include({X}/[Y]>>EDGE(X, Y), [a, 10], []).",
    "good(X) :- atom_concat(hid, den, Name), call(Name, X).\nhidden(X) :- EDGE(X, _).",
    "good(X) :- atom_concat(hid, den, N), G =.. [N, X], \\+ G.\nhidden(X) :- MARK(X).",
    ":- table reach/2.\nreach(X, Y) :- EDGE(X, Y).\nreach(X, Y) :- reach(X, Z), EDGE(Z, Y).\n"
    "good(X) :- reach(X, Y), MARK(Y).",
    ":- table linked/1.\nlinked(Y) :- EDGE(_, Y).\nany(Y) :- linked(Y).\n"
    "good(X) :- any(Y), !, X == Y.",
    ":- op(700, xfx, ~>).\nX ~> Y :- EDGE(X, Y).\ngood(X) :- _ ~> X.",
    ':- set_prolog_flag(double_quotes, codes).\ngood(X) :- "a" = [_], MARK(X).',
    ":- use_module(library(lists)).\nappend(X, _, _) :- MARK(X).\ngood(X) :- append(X, [], []).",
    "good(X), MARK(X) => fail.\ngood(X) => EDGE(X, _).",
    ":- dynamic liked/1.\n:- assertz(liked(b)).\ngood(X) :- liked(Y), EDGE(X, Y).",
]
REFUSED = [
    "good(X) :- clause(MARK(X), true).",
    "good(X) :- \\+ retract(MARK(X)).",
    "good(X) :- rational(X).\nrational(a).",
    "good(X) :- portray(X).\nportray(X) :- MARK(X).",
]


def declared(mark, edge, action, rules):
    own = spellings([(mark, 1), (edge, 2)])
    lines = [state_declaration(Signature(n, ("t",) * k), name) for (n, k), name in own.items()]
    lines += [f"action({quote(action)}(t)).", "rmode(good(+X)).", rules]
    text = "\n".join(lines)
    return text.replace("MARK", quote(own[mark, 1])).replace("EDGE", quote(own[edge, 2]))


def one_rule(text):
    """The policy that takes an action which passes the bias's first test, and its program."""
    theory = Theory(Bias.from_text(text))
    head = Head(*theory.bias.actions[0])
    test = Language(theory).candidates(Path(head)).ready[0]
    policy = DecisionList(theory, [head], [Rule(Path(head, (test,)), 1)])
    program = ProgramText(theory, "", policy.paths)
    policy.add_to(program)
    return lambda state, actions: policy.choose(theory.store(state), actions), str(program)


def situations(mark, edge, action, seed, count=12):
    draw = random.Random(seed)
    for _ in range(count):
        facts = [(mark, x) for x in draw.sample(OBJECTS, draw.randrange(5))]
        facts += [(edge, *draw.choices(OBJECTS, k=2)) for _ in range(draw.randrange(12))]
        draw.shuffle(facts)
        yield facts, [(action, x) for x in draw.sample(OBJECTS, len(OBJECTS))]


def plain_choices(folder, program, cases):
    """The driver is a module, since the program may hide any of the library's predicates."""
    (folder / "program.pl").write_text(program, encoding="utf-8")
    lines = [
        ":- encoding(utf8).",
        ":- module(driver, []).",
        ":- set_module(base(system)), use_module(library(yall)), user:consult(program).",
        "main :- forall(case(Fs, As), (user:best_action(Fs, As, A), nth0(N, As, A), writeln(N))).",
        *(
            f"case({list_text(map(atom_text, facts))}, {list_text(map(atom_text, actions))})."
            for facts, actions in cases
        ),
    ]
    (folder / "driver.pl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = ["swipl", "--no-threads", "-f", "none", "-g", "driver:main", "-t", "halt"]
    done = subprocess.run([*command, "driver.pl"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), program
    return list(map(int, done.stdout.split()))


def assert_agreement(folder, text, mark, edge, action, seed=0):
    choose, program = one_rule(text)
    cases = list(situations(mark, edge, action, seed))
    chosen = [choose(frozenset(facts), actions) for facts, actions in cases]
    assert plain_choices(folder, program, cases) == chosen, program
    return chosen


@settings(max_examples=30)
@given(*map(st.sampled_from, (UNARY, BINARY, UNARY[:22], RULES)), st.integers(0, 99))
def test_plain_swipl_agrees_with_act(tmp_path, mark, edge, action, rules, seed):
    text = declared(mark, edge, action, rules)
    chosen = assert_agreement(tmp_path, text, mark, edge, action, seed)
    choose, _ = one_rule(declared("mark", "edge", "pick", rules))
    ordinary = situations("mark", "edge", "pick", seed)
    assert chosen == [choose(frozenset(facts), actions) for facts, actions in ordinary]


@pytest.mark.parametrize("rules", RULES)
def test_a_declared_name_means_the_worlds_predicate(tmp_path, rules):
    text = "state(number(t)). state(length(t, t)). action(is(t)). rmode(good(+X)).\n"
    text += rules.replace("MARK", "number").replace("EDGE", "length")
    chosen = assert_agreement(tmp_path, text, "number", "length", "is")
    choose, _ = one_rule(declared("mark", "edge", "pick", rules))
    assert chosen == [choose(frozenset(f), a) for f, a in situations("mark", "edge", "pick", 0)]
    assert any(chosen)


@pytest.mark.parametrize("rules", REFUSED)
def test_what_would_disagree_is_not_exported(rules):
    with pytest.raises(RelRLError, match=r"<bias>:\d: .*cannot be exported"):
        one_rule(declared("mark", "edge", "pick", rules))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state(<(t, t)).", "as NAME"),
        ("state(number/1 as digit(t, t)).", "one arity"),
        ("state(number/1 as atom(t)).", "taken"),
        ("state(digit(t)). state(number/1 as digit(t)).", "clashes"),
        ("state(number(t)). holds(G) :- G. p(X) :- holds(number(X)).", "unclear"),
        ("state(number(t)). holds(P, X) :- call(P, X). p(X) :- holds(number, X).", "unclear"),
        ("state(number(t)). p(X) :- G =.. [number, X], G.", "unclear"),
        ("state(goal_action(t)). goal_action(a).", "state predicate"),
        ("state(a(t)).state(b(t)).", "space after"),
    ],
)
def test_a_name_that_cannot_work_is_refused(text, message):
    with pytest.raises(RelRLError, match=f"<bias>:1: .*{message}"):
        Bias.from_text(text)


def test_asserted_facts_keep_their_names_and_survive_a_list_of_facts(tmp_path):
    text = "state(member(t, t)). action(pick(t)). rmode(member(+X, club))."
    offer = "[pick(a), pick(b), pick(c)]"
    listed = f"best_action([member(c, club), other(a)], {offer}"
    goals = [
        f"best_action({offer}, Answer)",
        f"{listed}, Answer)",
        f"{listed}, _), findall(X, member(X, _), Answer)",
    ]
    answers = swipl(tmp_path, one_rule(text)[1], [({("member", "b", "club")}, g) for g in goals])
    assert answers == ["pick(b)", "pick(c)", "[b]"]


def test_a_prolog_world_may_use_any_name(tmp_path):
    (tmp_path / "world.pl").write_text("""
        state(number(card)). state(available/1 as free(card)). action(call(card)).
        start([number(a), free(a), free(b)]).
        available(call(X)) :- free(X), \\+ number(X).
        effect(call(X), [+number(X), -free(X)]).
        reward(call(X), 1) :- number(X), before(\\+ number(X)).
    """)
    world = PrologWorld(tmp_path / "world.pl")
    assert [signature.name for signature in world.state_signatures] == ["number", "available"]
    assert world.reset(seed=0)[0] == {("number", "a"), ("available", "a"), ("available", "b")}
    assert world.actions() == [("call", "b")]
    state, reward, *_ = world.step(("call", "b"))
    assert (state, reward) == ({("number", "a"), ("number", "b"), ("available", "a")}, 1)
