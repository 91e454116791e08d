"""What the agent adds to a bias: time offsets, past actions, and which actions are lifted.

A bias cannot define `steps_ago/2`, `past_steps/1`, `action_values/1` or `action_facts/2`. If it
uses the name `earlier`, `when_last` or `remember`, or the prefix `did_`, the agent's gains an
underscore.
"""

from collections.abc import Sequence

from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias, Signature
from relrl_logic.logic.language import Language
from relrl_logic.logic.query import Head, Path, Test
from relrl_logic.logic.terms import Atom, indicator, quote, to_text
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.trees.forest import action_heads

Window = tuple[StoredState, ...]
"""The present state, and then those before it, each with the action that was taken in it."""

GROUND = ("history",)
"""Stands for all the actions that are not lifted: they share a tree."""

LIFTED = ("$lifted",)
"""Stands for the action in a leaf of a lifted action's tree, which has one value."""

_EXPORTED = {("steps_ago", 2), ("past_steps", 1), ("action_values", 1), ("action_facts", 2)}


class HistoryLanguage:
    def __init__(self, bias: Bias, history: int, lifted: bool | None, *, recall: bool) -> None:
        language = Language(Theory(bias))
        testable = {head.predicate for head in action_heads(bias) if _testable(language, head)}
        states = [signature.predicate for signature in bias.states]
        taken = {*bias.background, *states, *((bias.spelling(p), p[1]) for p in states)}
        if clashes := sorted(_EXPORTED.intersection(bias.background)):
            raise RelRLError(
                f"{indicator(clashes[0])} is defined by UTree's exported programs: "
                f"give it another name in {bias.name}"
            )
        self.history = history
        self.prefix = "did_"
        while any(name.startswith(self.prefix) for name, _ in taken):
            self.prefix += "_"
        self.acted = (f"{self.prefix}something",)
        self._used = {*bias.names, *(name for name, _ in taken)}
        self.memory = (self.unused("earlier"), self.unused("when_last")) if recall else ()
        offsets = tuple(range(0, -history - 1, -1))
        self.heads = [
            Head(action.name, action.types, offsets, self.memory)
            for action in bias.actions
            if action.types and (action.predicate in testable if lifted is None else lifted)
        ]
        self.lifted = {head.predicate: number for number, head in enumerate(self.heads)}
        if len(self.heads) < len(bias.actions):
            self.heads.append(Head(GROUND[0], (), offsets, self.memory))
        declarations = [self._declared(a, a.predicate in testable) for a in bias.actions]
        declarations.append(self._declared(Signature("something", ()), False))
        self.bias = bias.extended("\n".join(declarations)) if history or recall else bias
        self.own_modes = len(bias.modes)
        """The modes after these ask about past actions."""

    def unused(self, name: str) -> str:
        """A name for one of the agent's own predicates."""
        while name in self._used:
            name += "_"
        return name

    def _declared(self, action: Signature, testable: bool) -> str:
        name, places = self.prefix + action.name, range(len(action.types))
        state = f"state({to_text((name, *action.types))})."
        if not places:
            return f"{state} rmode(({quote(name)}))."
        forms = [["#" for _ in places], [f"+-X{i}" if testable else "_" for i in places]]
        return " ".join([state, *(f"rmode({quote(name)}({', '.join(form)}))." for form in forms)])

    def step(self, theory: Theory, state: StoredState, action: Atom) -> StoredState:
        """A state as it is remembered: with the action that was taken in it."""
        if not (self.history or self.memory):
            return state
        return theory.store(state.facts | {(self.prefix + action[0], *action[1:]), self.acted})

    def after(self, past: Window, step: StoredState) -> Window:
        """The steps in reach after one more."""
        return (step, *past)[: self.history]

    def start(self, theory: Theory) -> Window:
        """Before an episode begins, no fact holds."""
        return (theory.store(frozenset()),) * self.history

    def subjects(self, actions: Sequence[Atom]) -> list[Atom]:
        """What is routed for each action: itself if it is lifted."""
        return [a if (a[0], len(a) - 1) in self.lifted else GROUND for a in actions]

    def tree_of(self, subject: Atom) -> int:
        return self.lifted.get((subject[0], len(subject) - 1), len(self.heads) - 1)


def _testable(language: Language, head: Head) -> bool:
    """Whether a mode can ask about an argument, at once or after one test has bound a variable."""

    def tests(path: Path) -> list[Test]:
        candidates = language.candidates(path)
        return [*candidates.ready, *(waiting.test for waiting in candidates.open)]

    root = language.root(head)
    path = Path(head, (root,) if root else ())
    binders = {test.binds: test for test in tests(path) if test.binds}
    return any(
        min(test.variables, default=len(head.types)) < len(head.types)
        for wider in (path, *map(path.then, binders.values()))
        for test in tests(wider)
    )
