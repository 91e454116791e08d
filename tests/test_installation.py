"""Starting SWI-Prolog, alone or beside the caller's own session."""

import pytest
from support import python, relrl

SESSION = """
from pyswip import Prolog
from relrl_logic import Policy

def session():
    flags = "member(F, [stack_limit, optimise, debug_on_error]), current_prolog_flag(F, V)"
    return list(Prolog.query(flags))

list(Prolog.query("set_prolog_flag(prefer_rationals, true)"))
before = session()
policy = Policy.from_text("best_action(_, go(X)) :- X is 1 / 2.")
print(policy.act(frozenset(), [("go", 0.5)]), session() == before)
"""


def test_the_callers_pyswip_session_and_ours_leave_each_other_alone():
    done = python("-c", SESSION)
    assert done.stdout == "('go', 0.5) True\n", done.stderr


@pytest.mark.parametrize("variable", ["SWI_HOME_DIR", "LIBSWIPL_PATH"])
def test_a_wrong_variable_is_named(variable, tmp_path):
    done = relrl("doctor", **{"SWI_HOME_DIR": str(tmp_path), variable: str(tmp_path)})
    assert done.returncode == 1
    assert f"{variable} is {tmp_path}" in " ".join(done.stderr.split())
    assert "Install" not in done.stderr
