"""Breadth-first search along a map. prolog/routes.pl does the same, in the same order."""

from collections.abc import Callable, Iterator
from typing import Any

from relrl_logic.queries.facts import Facts, Row

Neighbours = Callable[..., Iterator[Row]]
"""Called with the facts, one end of a link and the keys, it gives the other end."""


class Graph:
    def __init__(self, onward: list[Neighbours], backward: list[Neighbours], fixed: bool) -> None:
        self._onward, self._backward, self._is_fixed = onward, backward, fixed

    def successors(self, facts: Facts, keys: Row, place: Any) -> Iterator[Any]:
        return (other for link in self._onward for (other,) in link(facts, place, *keys))

    def hops(self, facts: Facts, keys: Row, starts: Row, *, backward: bool) -> dict[Any, Any]:
        """Each other place that is linked to the starts, nearest first, with its neighbour."""
        owner = facts.fixed if self._is_fixed and facts.fixed is not None else facts
        question = (self, keys, starts, backward)
        if question not in owner.searches:
            links = self._backward if backward else self._onward
            found: dict[Any, Any] = {}
            seen, waiting = set(starts), list(starts)
            for near in waiting:
                for link in links:
                    for (far,) in link(facts, near, *keys):
                        if far not in seen:
                            seen.add(far)
                            waiting.append(far)
                            found[far] = near
            owner.searches[question] = found
        hops: dict[Any, Any] = owner.searches[question]
        return hops

    def connected(self, facts: Facts, keys: Row, place: Any, backward: bool) -> list[Any]:
        return [place, *self.hops(facts, keys, (place,), backward=backward)]

    def toward(self, facts: Facts, keys: Row, target: Any) -> dict[Any, Any]:
        return self.hops(facts, keys, (target,), backward=True)

    def nearest(
        self,
        facts: Facts,
        keys: Row,
        source: Any,
        is_target: Callable[[Any], bool],
        targets: Iterator[Any],
    ) -> tuple[Any, ...]:
        """The next place on the way to the nearest target, unless the source is one."""
        first = next(targets, None)
        if first is None or is_target(source):
            return ()
        for place in self.successors(facts, keys, source):
            if is_target(place):
                return (place,)
        hops = self.hops(facts, keys, tuple(dict.fromkeys([first, *targets])), backward=True)
        return (hops[source],) if source in hops else ()
