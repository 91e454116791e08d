"""Running other processes: plain swipl, Python, and the command line."""

import os
import subprocess
import sys
from pathlib import Path

from relrl_logic.logic.terms import atom_text

ROOT = Path(__file__).parent.parent


def environment(**changes):
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")]),
        **changes,
    }


def python(*arguments, cwd=None, **changes):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=environment(**changes),
        timeout=240,
    )


def relrl(*arguments, cwd=None, **changes):
    return python("-m", "relrl_logic", *arguments, cwd=cwd, **changes)


def swipl(folder, program, queries):
    """Loads a program into plain swipl, which must not warn, and asks (state, goal) queries.

    Returns, for each, the first value of the goal's variable Answer, or "no".
    """
    (folder / "program.pl").write_text(program, encoding="utf-8")
    lines = [
        ":- encoding(utf8).",
        "ask(Facts, Goal, Answer) :- maplist(assertz, Facts), ( Goal -> true ; Answer = no ),",
        "    writeq(Answer), nl, maplist(retract, Facts).",
        *(
            f"query([{','.join(sorted(map(atom_text, state)))}], ({goal}), Answer)."
            for state, goal in queries
        ),
        "main :- set_stream(user_output, encoding(utf8)), forall(query(F, G, A), ask(F, G, A)).",
    ]
    (folder / "queries.pl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = [
        "swipl",
        "--no-threads",
        "-f",
        "none",
        "-g",
        "main",
        "-t",
        "halt",
        "program.pl",
        "queries.pl",
    ]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.splitlines()


def choice_query(state, actions):
    """Asks for the position in `actions` of the exported program's choice."""
    offer = f"[{','.join(map(atom_text, actions))}]"
    return state, f"best_action({offer}, Best), nth0(Answer, {offer}, Best)"
