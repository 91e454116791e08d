import codecs
import pickle

import numpy as np
import pytest

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.constants import thresholds
from relrl_logic.logic.language import Language
from relrl_logic.logic.lint import check_bias
from relrl_logic.logic.program import Program, Source
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.table import Table
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.logic.writing import write_tests
from relrl_logic.trees import RegressionTree

BASE = """state(on(b, b)). state(clear(b)). state(size(b, n)). state(hue(b, hue)).
action(move(b, b)).
"""


def candidates(text):
    return next(iter(check_bias(Bias.from_text(BASE + text)).candidates.values()))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("rmode(clear(+X)).", ["clear(B1)", "clear(B2)"]),
        ("rmode(clear(-X)).", ["clear(B3)"]),
        ("rmode(clear(+-X)).", ["clear(B1)", "clear(B2)", "clear(B3)"]),
        ("rmode(on(+X, floor)).", ["on(B1, floor)", "on(B2, floor)"]),
        ("rmode(on(+X, +X)).", ["on(B1, B1)", "on(B2, B2)"]),
        ("rmode(hue(-X, #[red, 'Blue'])).", ["hue(B3, red)", "hue(B3, 'Blue')"]),
        ("rmode(size(+X, +N)).", []),
        ("rmode(\\+ on(-Y, +X)).", ["\\+ on(_, B1)", "\\+ on(_, B2)"]),
        ("rmode((on(Y, _), clear(Y))).", ["on(B, _), clear(B)"]),
        (
            "rmode(#(C: member(C, [1, 2]), (size(-X, -S), S < C))).",
            ["size(B3, N1), N1 < 1", "size(B3, N1), N1 < 2"],
        ),
        ("type(same(T, T)). same(X, X). root(size(_, _)). rmode(same(+X, +Y)).",
         ["same(B1, B2)", "same(B1, B3)", "same(B2, B3)"]),
        ("rmode(clear(-X)). lookahead(clear(X), on(X, -Y)).",
         ["clear(B3)", "clear(B3), on(B3, B4)"]),
        (
            "rmode(on(-X, -Y)). lookahead(on(_, Y), on(Y, -Z)). max_lookahead(2).",
            ["on(B3, B4)", "on(B3, B4), on(B4, B5)", "on(B3, B4), on(B4, B5), on(B5, B6)"],
        ),
        ("rmode(clear(-X)). lookahead(clear(X), on(X, -Y)). max_lookahead(0).", ["clear(B3)"]),
    ],
)  # fmt: skip
def test_modes_give_these_tests(mode, expected):
    assert candidates(mode) == expected


def test_subtypes_work_in_both_directions_but_not_sideways():
    bias = Bias.from_text("""
        subtype(truck, vehicle). subtype(plane, vehicle).
        state(moving(vehicle)). state(towing(truck)).
        action(go(truck, vehicle, plane)).
        rmode(moving(+V)). rmode(towing(+T)).
    """)
    assert list(check_bias(bias).candidates.values()) == [
        [*(f"moving({name}1)" for name in ("Truck", "Vehicle", "Plane")),
         "towing(Truck1)", "towing(Vehicle1)"]
    ]  # fmt: skip


def test_a_limit_counts_uses_on_the_path():
    language = Language(Theory(Bias.from_text(BASE + "rmode(2: on(+X, -Y)).")))
    path, sizes = Path(Head("move", ("b", "b"))), []
    while tests := language.candidates(path).ready:
        sizes.append(len(tests))
        path = path.then(tests[0])
    assert sizes == [2, 3]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("rmode(hue(+X, #)).", {"hue(B1, red)", "hue(B1, blue)"}),
        ("rmode(\\+ hue(+X, #)).", {"\\+ hue(B1, red)", "\\+ hue(B1, blue)"}),
        ("rmode((size(+X, S), S < #)).", {f"size(B1, N), N < {c}" for c in (4, 9)}),
        ("rmode((size(+X, S), S =< #)).", {f"size(B1, N), N =< {c}" for c in (1, 4)}),
        ("rmode(#(C: hue(_, C), hue(+X, C))).", {"hue(B1, red)", "hue(B1, blue)"}),
        ("rmode(+X < 3).", set()),
    ],
)
def test_constants_come_from_the_data(mode, expected):
    theory = Theory(Bias.from_text(BASE + mode))
    table = Table(Language(theory), Head("take", ("b",)))
    for size, hue in [(1, "red"), (4, "blue"), (9, "red")]:
        state = theory.store(frozenset({("size", "a", size), ("hue", "a", hue)}))
        table.add(Example.of((state,), ("take", "a")))
    path = Path(table.head)
    assert set(write_tests(theory, path, table.candidates(path, np.arange(3)).tests)) == expected


@pytest.mark.parametrize(
    "mode",
    [
        "root(size(_, _)). rmode(+N < #).",
        "root((size(_, _), size(_, _))). rmode(+N < +M).",
        "rmode((size(+X, N), N < 3)).",
        "big(X) :- size(X, N), N > 3. rmode(big(+X)).",
    ],
)
@pytest.mark.parametrize("others", [set(), {("hue", "a", 7)}], ids=["alone", "beside a number"])
def test_numbers_given_as_text_are_refused(mode, others):
    examples = [({("size", "a", text), *others}, ("move", "a", "b")) for text in ["1", "2"] * 8]
    with pytest.raises(RelRLError, match=r"<bias>.*the text '1'.*not a str"):
        RegressionTree(Bias.from_text(BASE + mode)).fit(examples, [0, 1] * 8)


@pytest.mark.parametrize("large", [float("inf"), 10**400, 1.7e308], ids=["inf", "int", "float"])
def test_very_large_numbers_are_compared(large):
    examples = [({("size", "a", n)}, ("move", "a", "b")) for n in [1, 2.5, large, -large] * 6]
    bias = Bias.from_text(BASE + "rmode((size(+X, N), N < #)).")
    tree = RegressionTree(bias).fit(examples, [0, 0, 1, 0] * 6)
    assert tree.predict(examples[:4]) == [0, 0, 1, 0]


@pytest.mark.parametrize(
    ("line", "flagged"),
    [
        ("p(X) :- far(X, 1).", True),
        ("p(X) :- far(X, D), \\+ far(_, D).", True),
        ("p(X) :- size(X, D), far(X, D).", True),
        ("rmode(far(+X, #[1, 2])).", True),
        ("p(X) :- far(X, D), D = 1. rmode(far(+X, -D)).", False),
    ],
)
def test_check_flags_a_bound_argument_of_a_moded_table(line, flagged):
    table = ":- table far(_, min). far(X, 0) :- clear(X). rmode(clear(+X)).\n"
    problems = check_bias(Bias.from_text(BASE + table + line)).problems
    assert [text[:45] for text in problems] == [
        "<bias>:4: argument 2 of the moded table far/2"
    ] * flagged


def test_thresholds_are_round_and_few():
    assert thresholds([0.123, 0.871, 0.8732], "upper") == [0.5, 0.872]
    cuts = thresholds(range(1000), "lower")
    assert len(cuts) == 32
    assert max(b - a for a, b in zip([0, *cuts], [*cuts, 1000], strict=True)) <= 31


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p(X) :- clear(X.", "Syntax error"),
        ("p(X) :- claer(X).", "unknown predicate claer/1"),
        ("p(L) :- maplist(nothing, L).", "unknown predicate nothing/1"),
        ("rmode(on(+X)).", r"unknown predicate on/1 \(there is on/2\)"),
        ("type(ghost(b)).", "unknown predicate ghost/1"),
        (":- halt.", "halt is not allowed"),
        ("p :- halt(3).", "halt is not allowed"),
        (":- G = halt, call(G).", "halt is not allowed"),
        (":- repeat, fail.", "loop"),
        (":- fail.", "failed"),
        (":- include(nowhere).", "nowhere.pl"),
        (":- use_module(library(nowhere)).", "nowhere"),
        (":- use_module(library('../boot/init')).", "outside"),
        ("clear(a).", "state predicate"),
        ("atom(a).", "built into Prolog"),
        ("'$run'(_, _, _, _).", "the engine's"),
        ("user:portray(_).", "another module"),
        ("rmode(clear(+b)).", "a mark goes on a variable"),
        ("rmode(5: +X < 3).", "parentheses"),
        ("rmode(clear(+X), on(+X, _)).", "parentheses"),
        ("rmode(X).", "not a test"),
        ("state(on/2).", "type name"),
        ("subtype(a, b). subtype(b, a).", "subtypes of each other"),
        ("regress(goal_on(X, Y), on(X, Y)).", "no state/1 declares goal_on/2"),
        ("regress(size(X, Y), on(Y, X)).", "same order"),
        ("regress(size(X, X), on(X, X)).", "distinct variables"),
        ("regress(size(X, a), on(X, a)).", "distinct variables"),
        ("regress(on(X, Y), on(X, Y)).", "its own goal"),
        ("regress(X, X).", "two facts"),
        ("regress(hue(X, Y), on(X, Y)). regress(hue(X, Y), size(X, Y)).", "another goal"),
        ("q_value(a, b).", "exported programs"),
        ("rmode(#(C: between(1, inf, C), size(+X, C))).", "more than 20,000"),
    ],
)
def test_a_mistake_is_reported_with_its_line(line, message, tmp_path):
    path = tmp_path / "my bias [1].pl"
    path.write_text(f"{BASE}\n{line}\n")
    with pytest.raises(RelRLError, match=message) as caught:
        Bias.from_file(path)
    assert f"{path}:4: " in str(caught.value)


def test_a_mode_is_shown_as_it_was_written():
    assert Bias.from_text(BASE + "rmode(on(_, +X)).").modes[0].text == "on(_, +X)"


def test_goals_are_declared():
    text = "regress(hue(X, Y), on(X, Y)). regress(size(A, B), \\+ on(A, B))."
    assert Bias.from_text(BASE + text).goals == (
        (("hue", 2), ("on", 2), True),
        (("size", 2), ("on", 2), False),
    )


@pytest.mark.parametrize(
    "text", ["regress(a, b). rmode(regress(+X, +Y)).", "regress(X, Y) :- on(Y, X)."]
)
def test_a_bias_may_have_a_regress_of_its_own(text):
    bias = Bias.from_text(BASE + text)
    assert (bias.goals, bias.background) == ((), (("regress", 2),))


def test_an_inert_bias_runs_nothing(tmp_path):
    made = f"make_directory('{tmp_path}/made')"
    text = f"{BASE}:- {made}. rmode({made}). rmode(#(C: ({made}, C = a), hue(+X, C)))."
    assert len(Bias(Program([Source("b.pl", text)]), trusted=None).modes) == 2
    assert not list(tmp_path.iterdir())


def test_a_runaway_mode_is_named():
    text = "root((on(_, _), on(_, _))). w(_,_,_,_,_,_,_).\nrmode(w(+A,+B,+C,+D,+E,+F,+G))."
    with pytest.raises(RelRLError, match=r"<bias>:4: .*more than 20,000 candidate tests.*rmode\(w"):
        candidates(text)


def test_check_flags_clashes_and_modes_that_never_apply():
    text = """state(fuel(truck)).
        rmode(fuel(+T)).
        rmode((clear(+X), fuel(X))).
        rmode(hue(+X, -H)). rmode(hue(-X, +H)).
    """
    first, second = check_bias(Bias.from_text(BASE + text)).problems
    assert first.startswith("<bias>:4: rmode(fuel(+T)) can never apply")
    assert "truck" in first
    assert second.startswith("<bias>:5: ")
    assert "type clash" in second


def test_files_as_people_save_them(tmp_path):
    folder = tmp_path / "mes données"
    (folder / "lib").mkdir(parents=True)
    texts = {
        "bias.pl": BASE + ":- include('lib/règles').\nrmode(été(+X)).\n",
        "lib/règles.pl": ":- ensure_loaded('../bias.pl').\ntype(été(b)).\nété(X) :- clear(X).",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    bias = Bias.from_file(folder / "bias.pl")
    (folder / "lib/règles.pl").unlink()
    for each in (bias, pickle.loads(pickle.dumps(bias))):
        assert check_bias(each).candidates == {"move(B1, B2)": ["été(B1)", "été(B2)"]}


def test_other_encodings_and_missing_files_are_named(tmp_path):
    (tmp_path / "old.pl").write_bytes("% one\n% café\n".encode("latin-1"))
    with pytest.raises(RelRLError, match=r"old\.pl:2: .*UTF-8"):
        Bias.from_file(tmp_path / "old.pl")
    with pytest.raises(RelRLError, match="cannot read"):
        Bias.from_file(tmp_path / "none.pl")
    with pytest.raises(RelRLError, match="did you mean 'blocks'"):
        Bias.builtin("block")
