import json
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import ROOT, relrl, swipl

from relrl_logic import RelRLError, RelRLWarning
from relrl_logic.ace import fit
from relrl_logic.trees.pruning import pessimistic_errors
from relrl_logic.trees.splits import gain_ratio

EXAMPLES = ROOT / "examples" / "ace"


def data_set(folder, settings, base, background=None):
    for suffix, text in ((".s", settings), (".kb", base), (".bg", background)):
        if text is not None:
            (folder / f"data{suffix}").write_text(text, encoding="utf-8")
    return folder / "data.s"


def models(*contents):
    return "".join(f"begin(model({n})). {c} end(model({n})).\n" for n, c in enumerate(contents))


def test_key_form_clauses_classify_in_plain_prolog(tmp_path):
    result = fit(EXAMPLES / "dishes.s")
    assert (result.correct, result.examples, result.tests) == (12, 12, 2)
    assert result.ignored == ["talking(2)"]
    program = f":- dynamic contains/2.\n{result}\n{(EXAMPLES / 'dishes.bg').read_text()}"
    queries = [
        ({("contains", "new", "rice"), ("contains", "new", food)}, "diet(new, Answer)")
        for food in ("ham", "egg", "leek")
    ]
    assert swipl(tmp_path, program, queries) == ["meaty", "vegetarian", "vegan"]


def test_regression_in_model_form_finds_the_group_means():
    result = fit(EXAMPLES / "flats.s")
    rents = sorted(map(float, re.findall(r"^rent\(([\d.]+)\)", result.clauses, re.MULTILINE)))
    assert rents == [600, 700, 900, 1000]
    assert result.rmse == pytest.approx((650 / 12) ** 0.5)
    assert (result.correct, result.ignored) == (None, [])


@pytest.mark.filterwarnings("ignore:.*no fact or rule")
@given(st.lists(st.tuples(st.sets(st.sampled_from("abc")), st.booleans()), min_size=1, max_size=14))
def test_the_first_test_has_the_highest_gain(tmp_path, rows):
    def entropy(part):
        return len(part) * stats.entropy([sum(part), len(part) - sum(part)]) if part else 0

    def gain(name):
        sides = [[label for facts, label in rows if (name in facts) == side] for side in (0, 1)]
        return entropy([label for _, label in rows]) - sum(map(entropy, sides))

    settings = """classes([pos, neg]). heuristic(gain). pruning(none). minimal_cases(1).
        typed_language(yes). type(has(name)). rmode(has(#[a, b, c]))."""
    base = [
        "".join(f"has({name}). " for name in facts) + ("pos." if label else "neg.")
        for facts, label in rows
    ]
    result = fit(data_set(tmp_path, settings, models(*base)), pairs=False)
    assert result.examples == len(rows)
    for first in re.findall(r"has\((\w)\)", result.drawing)[:1]:
        assert gain(first) == pytest.approx(max(map(gain, "abc")))


def test_pairs_find_an_exclusive_or(tmp_path):
    base = models(*["a. b. neg.", "a. pos.", "b. pos.", "neg."] * 5)
    path = data_set(tmp_path, "classes([pos, neg]). rmode(a). rmode(b).", base)
    assert (fit(path).correct, fit(path, pairs=False).correct) == (20, 10)


def test_pruning_removes_a_split_that_rests_on_little(tmp_path):
    base = models(*["pos."] * 7, *["neg."] * 4, *["a. pos."] * 2, *["a. neg."] * 3)
    settings = "classes([pos, neg]). rmode(a). confidence_level(0.05). "
    assert fit(data_set(tmp_path, settings + "pruning(none).", base)).tests == 1
    assert fit(data_set(tmp_path, settings, base)).tests == 0


def test_pessimistic_errors_are_the_binomial_bound():
    assert pessimistic_errors(6, 0, 0.25) == pytest.approx(6 * (1 - 0.25 ** (1 / 6)))
    assert stats.binom.cdf(1, 16, pessimistic_errors(16, 1, 0.25) / 16) == pytest.approx(0.25)


def test_gain_ratio_ranks_only_tests_of_average_gain():
    ratios = gain_ratio(np.array([3.0, 2.8, 0.5, 0.0]), np.array([4, 2, 1, 0]), 8)
    splits = [8 * stats.entropy([4, 4]), 8 * stats.entropy([2, 6])]
    assert ratios == pytest.approx([3 / splits[0], 2.8 / splits[1], 0, 0])


@pytest.mark.parametrize(
    "modes",
    [
        "rmode(size(+K, S)). rmode(2: +S > 5). typed_language(yes). type(size(k, n)). type(n > n).",
        "rmode(size(+K, -S)). lookahead(size(K, S), S > #[2, 5]).",
        "rmode(#(1*9*C: threshold(size(_, X), [X], C), (size(+K, -S), S > C))).",
        "rmode(big(+K)). big(K) :- size(K, S), S > 5.",
    ],
)
def test_ways_to_write_a_numeric_test(tmp_path, modes):
    base = "".join(f"size(k{n}, {n}). kind(k{n}, {int(n > 5)}).\n" for n in range(12))
    result = fit(data_set(tmp_path, f"predict(kind(+k, -c)). {modes}", base))
    assert (result.mode, result.correct, result.tests) == ("classify", 12, 1)


def test_background_may_give_the_target_add_to_facts_and_hold_unused_rules(tmp_path):
    base = "".join(f"score({n}, {n // 3 + 0.5}). " for n in range(6)) + "red(0). pink(1). pink(2)."
    background = """:- op(700, xfx, scores).
        red(X) :- pink(X).
        X scores S :- score(X, S).
        value(S, X) :- X scores S.
        unused :- no_such_thing."""
    result = fit(data_set(tmp_path, "predict(value(-, +)). rmode(red(+X)).", base, background))
    assert (result.mode, result.rmse, result.tests) == ("regression", 0, 1)
    assert "value(1.5, _)." in result.clauses


def test_settings_that_do_nothing_are_listed(tmp_path):
    settings = "euclid(y(Y), Y). tilde_mode(regression). heuristic(gain). ftest(0.01). talking(X)."
    result = fit(data_set(tmp_path, settings, models("y(1).", "y(2).")))
    assert result.ignored == ["heuristic(gain)", "talking(X)"]


def test_a_lost_background_file_is_noticed(tmp_path):
    for name in ("dishes.s", "dishes.kb"):
        shutil.copy(EXAMPLES / name, tmp_path)
    with pytest.warns(RelRLWarning, match="no fact or rule defines from_animal/1, meat/1"):
        assert fit(tmp_path / "dishes.s").tests == 0


PAIRS = "".join(
    f"mentors(p{n}, yes). people(p{n}, old{n}, new{n}). senior(old{n}).\n"
    f"mentors(q{n}, no). people(q{n}, new{n}, old{n}).\n"
    for n in range(4)
)
TYPED = "typed_language(yes). type(people(pair, person, person)). type(senior(person))."


def mentoring(folder, settings, base=PAIRS):
    return data_set(folder, f"predict(mentors(+pair, -c)). rmode(senior(+X)).\n{settings}", base)


@pytest.mark.parametrize(
    "settings",
    [
        "root((mentors(P, _), people(P, _, _))).",
        f"root((people(+P, -A, _), mentors(P, Class))). {TYPED}",
        f"root(people(P, A, B)). {TYPED}",
    ],
)
def test_the_root_brings_variables_into_scope(tmp_path, settings):
    result = fit(mentoring(tmp_path, settings))
    assert (result.correct, result.tests, result.ignored) == (8, 1, [])
    facts = {("people", "x", "ann", "bob"), ("people", "y", "bob", "ann"), ("senior", "ann")}
    queries = [(facts, f"mentors({pair}, Answer)") for pair in "xy"]
    program = f":- dynamic people/3, senior/1.\n{result}\n"
    assert swipl(tmp_path, program, queries) == ["yes", "no"]


def test_examples_that_fail_the_root_get_a_branch_of_their_own(tmp_path):
    base = PAIRS + "mentors(r1, none). mentors(r2, none)."
    result = fit(mentoring(tmp_path, "root((mentors(P, _), people(P, _, _))).", base))
    assert (result.correct, result.tests) == (10, 2)


def test_a_root_in_model_form(tmp_path):
    base = models(*["first(a). big(a). pos.", "first(a). big(b). neg."] * 3)
    result = fit(data_set(tmp_path, "classes([pos, neg]). root(first(X)). rmode(big(+X)).", base))
    assert (result.correct, result.tests) == (6, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("root(people(P, _, _)).", "data.s:2: nothing says which variables"),
        ("root((mentors(P, C), people(P, C, _))).", "data.s:2: the root may use only the keys"),
        ("root((mentors(P, _), people(P, A, A))).", "the root holds for no example"),
        ("classes([yes, maybe]).", "data.s:2: classes([yes, maybe]) lacks the class no"),
        ("euclid(senior(X), X).", "data.s:2: euclid(senior(X), X) is not supported"),
        ("pruning(vsb).", "data.s:2: pruning(vsb) is not supported, and would change the tree"),
        ("heuristic(eucl).", "use heuristic(gain) or heuristic(gainratio)"),
        ("accuracy(0.8).", "data.s:2: accuracy(0.8) is not supported"),
        ("leave_out(senior(_)).", "data.s:2: leave_out(senior(_)) is not supported"),
        ("discretization(bounds(3)).", "data.s:2: discretization(bounds(3)) is not supported"),
        ("minimal_case(4).", "did you mean minimal_cases?"),
        ("minimal_cases(N).", "data.s:2: minimal_cases(N): minimal_cases takes one value"),
        ("senior(new1).", "move a fact to the .bg file"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(tmp_path, settings, message):
    with pytest.raises(RelRLError, match=re.escape(message)):
        fit(mentoring(tmp_path, settings))


def test_settings_may_say_what_is_done_anyway(tmp_path):
    settings = "root(mentors(P, C)). classes([no, yes]). accuracy(1.0). sampling_strategy(none)."
    assert len(fit(mentoring(tmp_path, settings)).ignored) == 3


def test_background_facts_may_be_general_on_purpose(tmp_path):
    base = PAIRS + "begin(background). same(X, X). anyone(_Who). end(background)."
    settings = "rmode((people(+P, A, B), senior(C), same(A, C), anyone(B)))."
    assert fit(mentoring(tmp_path, settings, base)).correct == 8


GOOD = {"settings": "classes([pos, neg]).\nrmode(a).\n", "base": models("a. pos.", "neg.")}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base": None}, "data.kb: No such file"),
        ({"base": "\n"}, "data.kb is empty"),
        ({"settings": "rmode(a)."}, "data.s: nothing says what to predict"),
        ({"settings": "\npredict(p(-a, -b))."}, "data.s:2: predict/1 needs exactly one"),
        ({"settings": "classes([pos, neg]).\n\nrmode(b)."}, "data.s:3: unknown predicate b/0"),
        ({"settings": "classes([pos, neg]).\nrmode(a."}, "data.s:2: Syntax error"),
        ({"settings": "classes([pos, neg]).\nminimal_cases(0)."}, "data.s:2: minimal_cases must"),
        ({"settings": "classes([pos, neg]). tilde_mode(cluster)."}, "unknown tilde_mode 'cluster'"),
        ({"settings": "classes([pos, neg]). tilde_mode(regression)."}, "regression needs numbers"),
        ({"base": models("a. pos.", "a.")}, "data.kb:2: the model 1 has no class"),
        ({"base": models("a. pos.") + "begin(model(x))."}, "data.kb:2: the model x has no end"),
        ({"base": models("pos.", "a :- true.")}, "data.kb:2: a model holds ground facts only"),
        ({"base": "a.\nhas(Stew, beef)."}, "data.kb:2: Stew is a variable"),
        ({"base": models("pos.", "has(_, beef).")}, "data.kb:2: _ is a variable"),
        ({"base": models("pos.") + "meat(Beef)."}, "data.kb:2: Beef is a variable"),
        ({"base": "begin(model(M1)). pos. end(model(M1))."}, "data.kb:1: M1 is a variable"),
        ({"background": "a :- meat(x).\nmeat(Beef)."}, "data.bg:2: Beef is a variable"),
        ({"base": "a. pos."}, "the target needs a key"),
        ({"background": "\n\na :- missing."}, "data.bg:3: unknown predicate missing/0"),
    ],
)
def test_bad_data_sets_are_refused_with_place_and_cause(tmp_path, changes, message):
    with pytest.raises(RelRLError, match=re.escape(message)):
        fit(data_set(tmp_path, **GOOD | changes))


def test_the_command_reads_untidy_files_alike(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "l'été [1]")
    for path in folder.iterdir():
        path.write_text("% café\n" + path.read_text(), encoding="utf-8-sig", newline="\r\n")
    report = json.loads(relrl("fit", folder / "dishes.s", "--json").stdout)
    assert (report["correct"], report["examples"], report["tests"]) == (12, 12, 2)
    assert report["clauses"] == fit(EXAMPLES / "dishes.s").clauses
