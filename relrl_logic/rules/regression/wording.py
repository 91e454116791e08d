"""Literals as Prolog text, with variables named after their types."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from relrl_logic.logic.bias import Bias
from relrl_logic.logic.query import LOCAL
from relrl_logic.logic.terms import Predicate, quote, show
from relrl_logic.queries.literals import Kind, Literal, Map, Variable, is_variable, nested

_WIDTH = 96


def identifier(text: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]+", "_", text).strip("_")


class Names:
    """The names of a program's own predicates, kept apart from those of the world and the bias."""

    def __init__(self, bias: Bias, maps: Mapping[str, Map]) -> None:
        self.bias, self.maps = bias, maps
        self.types: dict[Predicate, Sequence[str]] = {s.predicate: s.types for s in bias.states}
        self._taken = {name for name, _ in bias.background} | set(map(bias.spelling, self.types))
        self._given: dict[object, str] = {}

    def own(self, wanted: str, key: object = None) -> str:
        """The same name for the same `key`, which is by default the name that is wanted."""
        key = wanted if key is None else key
        if key not in self._given:
            name, number = wanted, 1
            while name in self._taken:
                number += 1
                name = f"{wanted}_{number}"
            self._taken.add(name)
            self._given[key] = name
        return self._given[key]

    def of(self, literal: Literal) -> str:
        stem = identifier(literal.name.removeprefix("goal_"))
        match literal.kind:
            case Kind.FACT:
                if literal.predicate not in self.types:
                    raise ValueError(f"a rule asks about {literal.name}, which is not declared")
                return quote(self.bias.spelling(literal.predicate))
            case Kind.PENDING:
                return self.own(f"wanted_{stem}", (literal.kind, literal.predicate))
            case Kind.READY:
                return self.own(f"in_turn_{stem}", (literal.kind, literal.name))
            case Kind.CALL:
                return self._given[literal.kind, literal.name]
        return self.own(literal.kind.value)


class ClauseWriter:
    """For one clause. `shown` are all its literals, and `head` its head's terms, with types."""

    def __init__(
        self,
        names: Names,
        shown: Iterable[Literal],
        head: Iterable[tuple[Any, str]] = (),
        fixed: Mapping[Variable, str] | None = None,
    ) -> None:
        self._names = names
        self._used: Counter[str] = Counter()
        literals, typed = list(shown), list(head)
        self._counts = Counter(term for term, _ in typed)
        self._variables = dict(fixed or {})
        self._declare(literals, typed, local=False)

    def _declare(
        self, literals: Sequence[Literal], typed: list[tuple[Any, str]], local: bool
    ) -> None:
        """Names the variables of the clause, or with `local` those of one negation."""
        bias = self._names.bias
        kinds: dict[Variable, str] = {}
        for literal in _written(literals):
            own = [t for t in literal.arguments if is_variable(t) and (t[0] == LOCAL) == local]
            self._counts.update(own)
            types = self._names.types.get(literal.predicate, ["any"] * len(literal.arguments))
            typed += [pair for pair in zip(literal.arguments, types, strict=True) if pair[0] in own]
        for term, kind in typed:
            if (
                is_variable(term)
                and term not in self._variables
                and bias.within(kind, kinds.get(term, "any"))
            ):
                kinds[term] = kind
        stems = {term: _stem(kind) for term, kind in kinds.items() if self._counts[term] > 1}
        sizes = Counter(stems.values())
        for term, stem in stems.items():
            stem = f"Other{stem}" if local else stem
            self._used[stem] += 1
            is_alone = sizes[stem.removeprefix("Other") if local else stem] == self._used[stem] == 1
            is_free = stem not in self._variables.values()
            self._variables[term] = stem if is_alone and is_free else f"{stem}{self._used[stem]}"

    def term(self, term: Any) -> str:
        return self._variables.get(term, "_") if is_variable(term) else show(term)

    def call(self, name: str, arguments: Iterable[Any]) -> str:
        inner = ", ".join(map(self.term, arguments))
        return f"{name}({inner})" if inner else name if re.search("[a-z]", name) else f"({name})"

    def map(self, name: str, keys: Sequence[Any]) -> str:
        return self.call(quote(name), keys)

    def literal(self, literal: Literal, indent: int = 4) -> str:
        arguments, parts = literal.arguments, literal.parts
        match literal.kind:
            case Kind.DIFFERENT | Kind.EQUAL:
                sign = "=" if literal.kind is Kind.EQUAL else "\\=="
                return f"{self.term(arguments[0])} {sign} {self.term(arguments[1])}"
            case Kind.ABSENT:
                self._declare(parts, [], local=True)
                text = f"\\+ {self.group(parts, indent + 3)}"
                for term in [
                    term for term in self._counts if is_variable(term) and term[0] == LOCAL
                ]:
                    del self._counts[term]
                    self._variables.pop(term, None)
                return text
            case Kind.ONCE:
                return f"once({self.group(parts, indent + 5)})"
            case Kind.REACHES | Kind.TOWARD | Kind.NEAREST:
                keys = self._names.maps[literal.name].keys
                name = self._names.of(literal)
                texts = [
                    self.map(literal.name, arguments[:keys]),
                    *map(self.term, arguments[keys:]),
                ]
                if literal.kind is not Kind.NEAREST:
                    return f"{name}({', '.join(texts)})"
                inner = indent + len(name) + 1
                pieces = [", ".join(texts[:-1]), self.group(parts, inner), texts[-1]]
                fits = inner + len(", ".join(pieces)) < _WIDTH
                return f"{name}({(', ' if fits else ',' + chr(10) + ' ' * inner).join(pieces)})"
        return self.call(self._names.of(literal), arguments)

    def described(self, literal: Literal) -> str:
        """For a comment: a variable that the clause does not name shows its type."""
        if literal.kind is Kind.ABSENT:
            return f"not {self.described(literal.parts[0])}"
        pairs = zip(
            map(self.term, literal.arguments), self._names.types[literal.predicate], strict=True
        )
        terms = [f"some {identifier(kind)}" if text == "_" else text for text, kind in pairs]
        return (
            f"{self._names.of(literal)}({', '.join(terms)})" if terms else self._names.of(literal)
        )

    def group(self, literals: Sequence[Literal], indent: int) -> str:
        if len(literals) == 1:
            return self.literal(literals[0], indent)
        texts = [self.literal(literal, indent + 2) for literal in literals]
        fits = indent + len(", ".join(texts)) + 6 < _WIDTH
        return f"( {(', ' if fits else ',' + chr(10) + ' ' * (indent + 2)).join(texts)} )"

    def clause(self, head: str, body: Iterable[Literal], *more: str) -> str:
        goals = [*map(self.literal, body), *more]
        return f"{head} :-\n    " + ",\n    ".join(goals) + "." if goals else f"{head}."


def _written(literals: Iterable[Literal]) -> Iterator[Literal]:
    """The literals that appear in the text: those inside a named test do not."""
    for literal in literals:
        if literal.kind is not Kind.ABSENT:
            yield literal
        if literal.kind in (Kind.ABSENT, Kind.ONCE, Kind.NEAREST):
            yield from _written(literal.parts)


def _stem(kind: str) -> str:
    words = [word.capitalize() for word in identifier(re.sub(r"\d", "", kind)).split("_")]
    return "X" if kind == "any" or not any(words) else "".join(words)


def kinds_in(literals: Iterable[Literal]) -> set[Kind]:
    return {literal.kind for literal in nested(literals)}
