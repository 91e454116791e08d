"""Goal rules as the clauses of goal_action/1, with all that they call."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from relrl_logic.files import read_text
from relrl_logic.logic.engine import PROLOG_FOLDER
from relrl_logic.logic.terms import predicate_of, quote
from relrl_logic.logic.theory import Theory
from relrl_logic.queries.literals import (
    Conjunction,
    Kind,
    fact,
    nested,
    variable,
    variables_in_order,
)
from relrl_logic.rules.regression.parts import Part, with_named_parts
from relrl_logic.rules.regression.program import GoalClause, GoalProgram
from relrl_logic.rules.regression.rule import pending, target_of
from relrl_logic.rules.regression.wording import ClauseWriter, Names, identifier, kinds_in
from relrl_logic.trees.clauses import ProgramText, counted

_ROUTES = (Kind.NEAREST, Kind.TOWARD, Kind.REACHES)
_LIBRARY = {
    "append": 3,
    "list_to_set": 2,
    "member": 2,
    "memberchk": 2,
    "pairs_keys": 2,
    "trie_destroy": 1,
    "trie_insert": 2,
    "trie_new": 1,
}
_HEADING = """\
%!  goal_action(-Action) is nondet.
%
%   The first step of a plan for a goal that is not met. The first rule that holds chooses.
"""


class GoalWriter:
    def __init__(self, goals: GoalProgram, theory: Theory) -> None:
        """Raises ValueError or LookupError if the rules do not fit the bias."""
        self._goals, self._bias = goals, theory.bias
        self._library = ProgramText(theory, "").library
        self.names = Names(self._bias, dict(goals.maps))
        clauses, parts = with_named_parts(goals.clauses)
        definitions = list(map(self._part, parts))
        self.rules = list(map(self._rule, clauses))
        """Each under its comment."""
        sections = ["\n".join([_HEADING, *self.rules]), *definitions, *self._goal_tests()]
        self.text = "\n\n".join([*sections, *self._routes()])

    @property
    def entry(self) -> str:
        """The clause of best_action/2 that hands over to the goal rules."""
        check = self._library("memberchk", 2)
        return (
            "best_action(Actions, Action) :-\n"
            f"    goal_action(Action),\n    {check}(Action, Actions),\n    !."
        )

    def _rule(self, clause: GoalClause) -> str:
        actions = {s.predicate: s.types for s in self._bias.actions}
        head = [
            pair
            for action, _ in clause.choices
            for pair in zip(action[1:], actions[predicate_of(action)], strict=True)
        ]
        conditions = [literal for _, condition in clause.choices for literal in condition]
        roles = {
            term: role
            for literal in clause.body
            if literal.kind in (Kind.NEAREST, Kind.TOWARD)
            for term, role in zip(literal.arguments[-3:], ("From", "To", "Next"), strict=True)
            if term in variables_in_order([literal._replace(parts=())])
        }
        writer = ClauseWriter(self.names, [*clause.body, *conditions], head, roles)
        calls = [writer.call(quote(action[0]), action[1:]) for action, _ in clause.choices]
        if len(calls) == 1:
            text = writer.clause(f"goal_action({calls[0]})", (*clause.body, *conditions))
        else:
            ways = [
                ", ".join([*map(writer.literal, condition), f"Action = {call}"])
                for call, (_, condition) in zip(calls, clause.choices, strict=True)
            ]
            either = "(   " + "\n    ;   ".join(ways) + "\n    )"
            text = writer.clause("goal_action(Action)", clause.body, either)
        target = writer.described(target_of(clause.goal))
        reason = "" if clause.goal.kind is Kind.PENDING else ", which other goals depend on"
        left = "the last step" if clause.steps == 1 else f"{counted(clause.steps, 'step')} to go"
        return f"% For {target}{reason}: {left}.\n{text}"

    def _definition(
        self, comment: str, name: str, arguments: Sequence[Any], body: Conjunction
    ) -> str:
        writer = ClauseWriter(self.names, body, [(term, "any") for term in arguments])
        return f"% {comment}\n{writer.clause(writer.call(name, arguments), body)}"

    def _part(self, part: Part) -> str:
        name = self.names.own(f"ready_to_{identifier(part.action)}", (Kind.CALL, part.head.name))
        kinds = {
            term: kind
            for literal in reversed(part.body)
            for term, kind in zip(
                literal.arguments, self.names.types.get(literal.predicate, ()), strict=False
            )
        }
        self.names.types[part.head.predicate] = [kinds.get(t, "any") for t in part.head.arguments]
        return self._definition("Shared by several rules.", name, part.head.arguments, part.body)

    def _goal_tests(self) -> Iterator[str]:
        literals = [x for clause in self._goals.clauses for x in nested(clause.body)]
        done = set()
        for literal in sorted(literals, key=lambda x: len(set(x.arguments)) < len(x.arguments)):
            if (
                literal.kind in (Kind.PENDING, Kind.READY)
                and (name := self.names.of(literal)) not in done
            ):
                done.add(name)
                own = tuple(map(variable, range(len(literal.arguments))))
                if literal.kind is Kind.PENDING:
                    goal = next(g for g in self._bias.goals if g.marker == literal.predicate)
                    body = (fact((literal.name, *own)), *pending(goal, own).parts)
                    yield self._definition("A goal that is not met.", name, own, body)
                else:
                    guards = dict(self._goals.guards)[literal.name]
                    yield self._definition(
                        "No goal that must come first is left.", name, own, guards
                    )

    def _routes(self) -> Iterator[str]:
        used = kinds_in(x for clause in self._goals.clauses for x in clause.body)
        if used.isdisjoint(_ROUTES):
            return
        link, clauses = self.names.own("link"), []
        for name, plan in self._goals.maps:
            keys = [variable(2 + number) for number in range(plan.keys)]
            ends = {variable(0): "From", variable(1): "To"}
            for head, links in (
                ("{}, From, To", plan.onward),
                ("back({}), To, From", plan.backward),
            ):
                for body in links:
                    writer = ClauseWriter(self.names, body, [(key, "any") for key in keys], ends)
                    clauses.append(
                        writer.clause(f"{link}({head.format(writer.map(name, keys))})", body)
                    )
        yield "\n".join([f"%!  {link}(+Map, +Place, -Neighbour) is nondet.\n", *clauses])
        for section in re.split(
            r"\n(?=%!)", self.fragment("routes.pl", ("link", *_ROUTES, "hops", "spread"))
        ):
            if not any(
                section.startswith(f"%!  {self.names.own(kind.value)}(")
                for kind in _ROUTES
                if kind not in used
            ):
                yield section.strip()

    def fragment(self, file: str, own: Sequence[str], library: dict[str, int] = _LIBRARY) -> str:
        """Shipped clauses, with their `own` and `library` predicates named as this program must."""
        names = {str(name): self.names.own(str(name)) for name in own}
        names |= {name: self._library(name, arity) for name, arity in library.items()}
        text = read_text(PROLOG_FOLDER / "exported" / file)
        return re.sub(r"\b\w+(?=\(|/\d)", lambda found: names.get(found[0], found[0]), text)
