import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relrl_logic import RelRLError
from relrl_logic.logic import engine
from relrl_logic.logic.terms import atom_text, from_json, to_text

names = st.text(st.characters(exclude_categories=["Cs"]), max_size=6) | st.sampled_from(
    ["A", "1", "it's", "café", "_", "[]", "{}", ",", "|", "-", "is", "dynamic", "\\", "a.b", "\0"]
)
terms = st.recursive(
    names | st.integers() | st.floats(allow_nan=False),
    lambda inner: st.builds(
        lambda name, arguments: (name, *arguments), names, st.lists(inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
).filter(lambda term: "[|]" not in repr(term))


def typed(term):
    return tuple(map(typed, term)) if isinstance(term, tuple) else (type(term), term)


@given(terms)
def test_a_term_comes_back_from_prolog_as_it_went(term):
    reply = engine.ask(f"=(term(wrap({to_text(term)})))")
    assert typed(from_json(reply)) == typed(("wrap", term))


@pytest.mark.parametrize(
    ("value", "check"),
    [("A", "atom"), ("1", "atom"), ("[]", "atom"), (np.int8(3), "integer"), (1e22, "float"),
     (np.float32(0.5), "float"), (np.str_("x"), "atom"), (("f", 1), "compound"),
     (2**80, "integer")],
)  # fmt: skip
def test_prolog_sees_the_right_type(value, check):
    assert engine.ask(f"'>>'([R], ({check}({to_text(value)}) -> R = yes ; R = no))") == "yes"


def test_equal_numbers_keep_their_own_text():
    assert [atom_text(("w", value)) for value in (1, 1.0, 1)] == ["w(1)", "w(1.0)", "w(1)"]


def nested(depth):
    term = "x"
    for _ in range(depth):
        term = ("f", term)
    return term


@pytest.mark.parametrize(
    "atom",
    ["on(a,b)", (), (1, "a"), ("p", None), ("p", True), ("p", float("nan")), ("p", ["a"]),
     ("p", "\ud800"), nested(500)],
)  # fmt: skip
def test_a_malformed_atom_is_named(atom):
    with pytest.raises(RelRLError, match="malformed atom"):
        atom_text(atom)
