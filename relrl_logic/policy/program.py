"""A policy that is a Prolog file."""

from collections.abc import Iterable, Sequence, Set
from typing import Any, Self

from relrl_logic.errors import PrologError, RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic import engine
from relrl_logic.logic.program import Program, Source
from relrl_logic.logic.terms import (
    Atom,
    State,
    as_state,
    atom_from_json,
    atom_text,
    from_json,
    indicator,
    list_text,
)
from relrl_logic.policy.decision import Decision
from relrl_logic.policy.explanation import Explanation, Offer
from relrl_logic.policy.runner import Entry, Runner
from relrl_logic.worlds.protocol import as_actions


class Policy:
    """Any Prolog program that defines `best_action(+Actions, -Action)` over the facts of a state.

    >>> policy = Policy.from_text('''
    ...     best_action(Actions, eat(X)) :- member(eat(X), Actions), ripe(X), !.
    ...     best_action([Action|_], Action).''')
    >>> policy.act(frozenset({("ripe", "fig")}), [("eat", "pear"), ("eat", "fig")])
    ('eat', 'fig')

    Unless it is `trusted`, the program has to pass SWI-Prolog's sandbox. With None it is only
    read, so that it can be shown.
    """

    def __init__(self, program: Program, *, trusted: bool | None = True) -> None:
        if not isinstance(program, Program):
            raise RelRLError("make a policy with Policy.from_file or Policy.from_text")
        self.program = program
        self.trusted = None if trusted is None else bool(trusted)
        self.runner = Runner(program, self.trusted)
        self._decisions = 0

    @classmethod
    def from_file(cls, path: StrPath, *, trusted: bool | None = True) -> Self:
        return cls(Program.from_file(path), trusted=trusted)

    @classmethod
    def from_text(cls, text: str, name: str = "<policy>", *, trusted: bool | None = True) -> Self:
        if not isinstance(text, str):
            raise RelRLError(f"Policy.from_text takes Prolog text, not {text!r}")
        return cls(Program([Source(name, text)], reads_files=True), trusted=trusted)

    @property
    def name(self) -> str:
        return self.program.sources[0].name

    @property
    def memoryless(self) -> bool:
        """Whether the same state and actions always get the same choice."""
        return not (self.runner.remembers or self.runner.draws)

    def reset(self) -> None:
        """Starts an episode: the program forgets whatever it has asserted."""
        if self.runner.remembers:
            self.runner = Runner(self.program, self.trusted)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        """The first answer of best_action/2."""
        return self.decide(state, actions).action

    def decide(self, state: State, actions: Sequence[Atom]) -> Decision:
        return self._decide(as_state(state), actions, None)

    def _decide(
        self, state: Set[Atom], actions: Sequence[Atom], touched: Iterable[Atom] | None
    ) -> Decision:
        offered = as_actions(actions)
        entry, position = self._ask("choose", state, offered, touched)
        self._decisions += 1
        return Decision(offered[position], entry.rule)

    def explain(self, state: State, actions: Sequence[Atom]) -> Explanation:
        """The clause behind `act`'s choice, with its bindings."""
        offered = as_actions(actions)
        entry, (position, bindings) = self._ask("explain", as_state(state), offered, None)
        action = offered.pop(position)
        return Explanation(
            *(action, entry.text, dict(from_json(bindings)), None, []),
            by_rules=True,
            rule=entry.rule,
            offers=[Offer(each, "") for each in (action, *offered)],
        )

    def _ask(
        self, verb: str, state: Set[Atom], offered: list[Atom], touched: Iterable[Atom] | None
    ) -> tuple[Entry, Any]:
        if not offered:
            raise RelRLError("there is no action to choose from")
        question = f"{verb}({list_text(map(atom_text, offered))})"
        if self.runner.draws:
            question = f"seeded({self._decisions},{question})"
        entries = self.runner.entries
        match self.runner.ask(state, question, touched):
            case ["chosen", number, answer]:
                return entries[number], answer
            case ["stray", number, text]:
                raise PrologError(
                    f"{entries[number].place}: this clause chose {text}, which is not on offer. "
                    "Take the action from the list, with member(Action, Actions)"
                )
        raise PrologError(self._no_answer())

    def _no_answer(self) -> str:
        entries = self.runner.entries
        advice = (
            "a cut is followed by a goal that fails"
            if entries and entries[-1].rule is None
            else "add a rule, or the last resort `best_action([Action|_], Action).`"
        )
        place = entries[-1].place if entries else self.name
        return "\n".join(
            [f"{place}: best_action/2 has no answer in this state: {advice}", *self.unsupplied()]
        )

    def unsupplied(self) -> list[str]:
        """A line for each undeclared predicate that the rules call, and no state has yet had."""
        return [
            f"{place}: {indicator(predicate)} has no clauses, and no state has had facts of it"
            for predicate, place in self.runner.unsupplied().items()
        ]

    def rule_texts(self) -> list[str]:
        return [entry.text for entry in self.runner.entries if entry.rule is not None]

    def follow(self, state: State) -> "PolicyFollower | None":
        """For large problems: the policy in one episode, told only what changes.

        The result has `update(added, deleted)`, `decide(actions)`, and `propose()`, which gives the
        first solution of `goal_action/1` without a list of actions. `solve` and `evaluate` use it
        where the world allows. It is None for a program that remembers or draws at random.
        """
        return PolicyFollower(self, state) if self.memoryless else None

    def to_prolog(self, *, values: bool = True) -> str:
        """The program's text. The files that it includes become part of it."""
        if len(self.program.sources) == 1:
            return self.program.sources[0].text
        parts = engine.ask(f"relrl_policy_keeping:flattened({self.runner.module})")
        text = "\n".join(self.clause_texts(parts)) + "\n"
        return text if text.isascii() else f":- encoding(utf8).\n\n{text}"

    def clause_texts(self, parts: Iterable[str | list[Any]]) -> list[str]:
        """Clauses as prolog/policy/keeping.pl gives them, each under its comment."""
        return [
            part.rstrip() if isinstance(part, str) else self._with_comment(*part) for part in parts
        ]

    def _with_comment(self, file: str, start: int, end: int) -> str:
        text = self.program.text_of(file)
        *above, indent = text[max(0, start - 2000) : start].split("\n")
        lines = [text[start:end]]
        while above and not indent.strip() and above[-1].lstrip().startswith("%"):
            lines.insert(0, above.pop().strip())
        return "\n".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies, and policies sent to other processes, get a Prolog module of their own."""
        return _rebuilt, (self.program, self.trusted)

    def __repr__(self) -> str:
        return f"<Policy {self.name}: {len(self.rule_texts())} rules>"


def _rebuilt(program: Program, trusted: bool | None) -> Policy:
    return Policy(program, trusted=trusted)


class PolicyFollower:
    """A policy in one episode. Changes reach Prolog with the next question."""

    def __init__(self, policy: Policy, state: State) -> None:
        self._policy = policy
        self._state = set(as_state(state))
        self._touched: list[Atom] = []

    def update(self, added: Iterable[Atom], deleted: Iterable[Atom]) -> None:
        new, gone = list(added), list(deleted)
        self._touched += new + gone
        self._state.difference_update(gone)
        self._state.update(new)

    def propose(self) -> Decision | None:
        runner = self._policy.runner
        reply = runner.ask(self._state, "propose", self._touched)
        self._touched = []
        if reply[0] != "chosen":
            return None
        return Decision(atom_from_json(reply[2]), runner.entries[reply[1]].rule)

    def decide(self, actions: Sequence[Atom]) -> Decision:
        decision = self._policy._decide(self._state, actions, self._touched)
        self._touched = []
        return decision
