"""The language bias: what a learner may say."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic.engine import PROLOG_FOLDER
from relrl_logic.logic.program import Module, Program, Source
from relrl_logic.logic.terms import Predicate, Term, from_json


class Signature(NamedTuple):
    """A predicate and the types of its arguments."""

    name: str
    types: tuple[str, ...]

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.types)


class Goal(NamedTuple):
    """A fact of `marker` asks that `fact`, with the same arguments, should hold or should not."""

    marker: Predicate
    fact: Predicate
    holds: bool


@dataclass(frozen=True)
class Mode:
    text: str
    limit: int | None
    file: str
    line: int


def builtin_names(file: str = "bias.pl") -> list[str]:
    """The worlds that come with such a file."""
    return sorted(path.parent.name for path in PROLOG_FOLDER.glob(f"worlds/*/{file}"))


def shipped(world: str, file: str) -> Path:
    """A file of one of the worlds that come with the package."""
    name = checks.one_of("built-in name", world, builtin_names(file))
    return PROLOG_FOLDER / "worlds" / name / file


class Bias:
    """A checked bias file. It holds only text and facts about it, so agents can share one."""

    def __init__(self, program: Program, *, trusted: bool | None = True) -> None:
        """One that is not `trusted` has to pass the sandbox. With None, none of it can run."""
        if not isinstance(program, Program):
            raise RelRLError("make a bias with Bias.from_file, Bias.from_text or Bias.builtin")
        self.program = program
        self.trusted = trusted
        states, actions, subtypes, modes, constants, background, *rest = self.load()[1]
        names, tabled, goals, new_tests = rest
        self.states = tuple(Signature(name, tuple(types)) for name, _, *types in states)
        """The state predicates, under the world's own names."""
        self._spellings = {(name, len(types)): own for name, own, *types in states}
        self.actions = tuple(Signature(name, tuple(types)) for name, *types in actions)
        self.subtypes: tuple[tuple[str, str], ...] = from_json(subtypes)
        self.modes = tuple(
            Mode(text, None if limit == "none" else limit, file, line)
            for limit, text, file, line in modes
        )
        self.constants: tuple[tuple[str, Term], ...] = from_json(constants)
        """The constants in modes, each after its type."""
        self.background: tuple[Predicate, ...] = from_json(background)
        self.tabled = bool(tabled)
        self.names: frozenset[str] = frozenset(names)
        """Every atom that the rules and modes mention."""
        self.goals = tuple(
            Goal(marker, fact, bool(holds)) for marker, fact, holds in from_json(goals)
        )
        """What regress/2 declares."""
        self.max_new_tests = int(new_tests)
        """How many composed tests a learner may add."""

    @classmethod
    def from_file(cls, path: StrPath) -> Self:
        """Reads a UTF-8 file, which is trusted as a script would be."""
        return cls(Program.from_file(path))

    @classmethod
    def from_text(cls, text: str, name: str = "<bias>") -> Self:
        if not isinstance(text, str):
            raise RelRLError(f"Bias.from_text takes Prolog text, not {text!r}")
        return cls(Program([Source(name, text)], reads_files=True))

    @classmethod
    def builtin(cls, name: str) -> Self:
        """The bias of a shipped world, such as "blocks"."""
        return cls.from_file(shipped(name, "bias.pl"))

    @property
    def name(self) -> str:
        return self.program.sources[0].name

    @property
    def text(self) -> str:
        """The source of the bias."""
        return self.program.sources[0].text

    def extended(self, text: str) -> Self:
        """This bias with more declarations or rules after its own."""
        main, *included = self.program.sources
        longer = Source(main.name, f"{main.text}\n{text}\n", main.includes)
        return type(self)(Program([longer, *included]), trusted=self.trusted)

    def spelling(self, predicate: Predicate) -> str:
        """The name that tests, rules and exported clauses call a state predicate by."""
        return str(self._spellings[predicate])

    def within(self, narrow: str, wide: str) -> bool:
        """Whether every object of one type is also of another."""
        return wide in (narrow, "any") or any(
            self.within(parent, wide) for child, parent in self.subtypes if child == narrow
        )

    def compatible(self, first: str, second: str) -> bool:
        return self.within(first, second) or self.within(second, first)

    def load(self) -> tuple[Module, Any]:
        trusted = "true" if self.trusted else "inert" if self.trusted is None else "false"
        return self.program.load(
            "theory", lambda module, sources: f"relrl_bias:load_bias({module},{sources},{trusted})"
        )

    def __repr__(self) -> str:
        return f"<Bias {self.name}: {len(self.states)} state predicates, {len(self.modes)} modes>"
