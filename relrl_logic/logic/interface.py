"""The part of an exported program that takes a state as a list of facts."""

import re
import textwrap

from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import quote

_BEST_ACTION = """\
%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.
"""

# A world may hide any predicate that is not ISO's, so those are called by their modules.
_IN_STATE = """\
% Facts are tried in the alphabetical order of their text, as they were in training.
relrl_in_state(Facts, Goal) :-
    findall(Text-Own, (lists:member(F, Facts), relrl_goal(F, Own), relrl_text(F, Text)), Pairs),
    sort(Pairs, Sorted),
    relrl_state(Patterns),
    setup_call_cleanup(
        abolish_all_tables,
        snapshot(( findall(_, (lists:member(Old, Patterns), retractall(Old)), _),
                   findall(_, (lists:member(_-New, Sorted), assertz(New)), _),
                   findall(Goal, Goal, Answers) )),
        abolish_all_tables),
    lists:member(Goal, Answers).

relrl_goal(Fact, Goal) :-
    ( relrl_spelling(Fact, Own) -> Goal = Own ; \\+ relrl_spelling(_, Fact), Goal = Fact ),
    (   relrl_state(Patterns), lists:member(Goal, Patterns)
    ->  true
    ;   Goal \\= _:_, predicate_property(Goal, dynamic), \\+ clause(Goal, _)
    ).

relrl_text(Term, Text) :-
    (   compound(Term), Term \\= [_|_]
    ->  Term =.. [Name|Parts],
        findall(T, (lists:member(Part, Parts), relrl_text(Part, T)), Texts),
        relrl_text(Name, Front),
        system:atomic_list_concat(Texts, ',', Inner),
        system:format(string(Text), "~w(~w)", [Front, Inner])
    ;   atom(Term), atom_codes(Term, Codes), Codes = [First|_],
        ( First < 0'a ; First > 0'z ; lists:max_list(Codes, Last), Last > 127 )
    ->  system:format(string(Text), "'~w'", [Term])
    ;   system:format(string(Text), "~q", [Term])
    )."""


def _pattern(name: str, arguments: list[str]) -> str:
    return f"{quote(name)}({','.join(arguments)})" if arguments else f"({quote(name)})"


def state_interface(bias: Bias, program: str) -> str:
    """What goes with the clauses in `program`: nothing, if they take no list of facts."""
    chooses = re.search(r"^best_action\(", program, re.MULTILINE)
    if not chooses and "relrl_" not in program:
        return ""
    patterns, spellings = [], []
    for name, types in bias.states:
        own = bias.spelling((name, len(types)))
        patterns.append(_pattern(own, ["_"] * len(types)))
        if own != name:
            variables = [f"X{place + 1}" for place in range(len(types))]
            fact, goal = _pattern(name, variables), _pattern(own, variables)
            spellings.append(f"relrl_spelling({fact}, {goal}).")
    rows = [", ".join(row) for row in _rows(patterns)]
    tables = [
        "% The state predicates, and those that are spelled otherwise than in the world.",
        "relrl_state([" + textwrap.indent(",\n".join(rows), " " * 13).lstrip() + "]).",
        *(spellings or [":- dynamic relrl_spelling/2."]),
    ]
    return "\n".join([*([_BEST_ACTION] if chooses else []), *tables, "", _IN_STATE])


def _rows(items: list[str], width: int = 80) -> list[list[str]]:
    rows: list[list[str]] = []
    for item in items:
        if not rows or len(", ".join([*rows[-1], item])) > width:
            rows.append([])
        rows[-1].append(item)
    return rows
