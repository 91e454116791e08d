"""Retrograde analysis: the exact result of every position on a graph, as in an endgame table.

Black wins by capturing the marked string. Two eyes, seki and endless repetition all deny that, so
none needs a rule of its own. A position's number has a ternary digit for each open point.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relrl_logic.worlds.go.board import Graph, Move, Position

MOST_POINTS = 12
LIVES = 254
"""In place of a number of moves, where Black cannot force the capture."""

_CACHED_POSITIONS = 200_000_000
"""For each size. A position takes a little over two bytes."""

_BLACK, _WHITE = 0, 1
_CAPTURED, _ILLEGAL = -1, -2
"""Results of moves. They index two extra entries at the end of an array of values."""

Numbers = NDArray[np.int32]


class Layouts(NamedTuple):
    """Every way to put stones on the open points, by number."""

    black: Numbers
    white: Numbers
    ternary: Numbers
    """For each mask of open points, the number whose digits are its bits."""


@cache
def layouts(size: int) -> Layouts:
    black = white = ternary = np.zeros(1, np.int32)
    for point in range(size):
        black = np.concatenate([black, black | 1 << point, black])
        white = np.concatenate([white, white, white | 1 << point])
        ternary = np.concatenate([ternary, ternary + 3**point])
    return Layouts(black | 2 << size, white | 1 << size, ternary)


class _Moves:
    """The rules of `Graph.play`, applied to all positions at once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        black, white, self._ternary = layouts(graph.size)
        self._stones = (black, white)
        self._empty = (graph.marked - 1) & ~(black | white)
        self._touching = np.zeros(1, np.int32)
        for neighbours in graph.neighbours:
            self._touching = np.concatenate([self._touching, self._touching | neighbours])
        self._smothered = (self._without_liberty(black), self._without_liberty(white))
        self.legal = np.flatnonzero((self._smothered[_BLACK] | self._smothered[_WHITE]) == 0)
        self._column = np.full(len(black), _ILLEGAL, np.int32)
        self._column[self.legal] = np.arange(len(self.legal))

    def _without_liberty(self, stones: Numbers) -> Numbers:
        free = stones & (self._touching[self._empty] | self._graph.wall)
        while not np.array_equal(free, more := free | self._touching[free] & stones):
            free = more
        return np.asarray(stones ^ free, np.int32)

    def results(self, player: int) -> tuple[Numbers, Numbers]:
        """Where each move (a row, with the pass last) leads from each legal position (a column).

        Also the positions in which the other player then faces a ko, as `number * size + point`.
        Their columns follow those of the legal positions.
        """
        graph, other, count = self._graph, 1 - player, len(self.legal)
        results = np.full((graph.size + 1, count), _ILLEGAL, np.int32)
        results[-1] = np.arange(count)
        empty, kos = self._empty[self.legal], []
        for point in range(graph.size):
            columns = np.flatnonzero(empty & 1 << point)
            placed = self.legal[columns] + (player + 1) * 3**point
            taken = self._smothered[other][placed]
            after = placed - (other + 1) * self._ternary[taken & graph.marked - 1]
            # After a suicide the position is not a legal one, and so has no column.
            reached = np.where(taken & graph.marked, _CAPTURED, self._column[after])
            is_lone = graph.neighbours[point] & ~self._stones[other][placed] == 0
            is_ko = is_lone & (taken > 0) & (taken & taken - 1 == 0) & (taken != graph.marked)
            kos.append(after[is_ko] * graph.size + np.log2(taken[is_ko]).astype(np.int32))
            reached[is_ko] = count + np.arange(len(kos[-1]))
            count += len(kos[-1])
            results[point, columns] = reached
        return results, np.concatenate(kos).astype(np.int32)

    def with_kos(self, results: Numbers, kos: Numbers) -> Numbers:
        """Adds a column for each ko: that of the same stones, less the move that retakes."""
        numbers, points = np.divmod(kos, self._graph.size)
        extra = results[:, self._column[numbers]]
        extra[points, np.arange(len(kos))] = _ILLEGAL
        return np.hstack([results, extra])


def _moves_to_capture(black: Numbers, white: Numbers) -> list[NDArray[np.uint8]]:
    """For each player's columns. Round k settles the positions that Black wins in k moves."""
    at_black = np.full(black.shape[1] + 2, LIVES, np.uint8)
    at_white = np.full(white.shape[1] + 2, LIVES, np.uint8)
    at_black[_ILLEGAL] = at_white[_CAPTURED] = 0
    while True:
        shortest = np.minimum(at_white.take(black).min(axis=0) + 1, LIVES)
        if np.array_equal(shortest, at_black[:-2]):
            return [at_black[:-2], at_white[:-2]]
        at_black[:-2] = shortest
        at_white[:-2] = at_black.take(white).max(axis=0)


class Solution:
    """How many moves Black needs for the capture, against the longest resistance, or `LIVES`.

    Attributes:
        table: Those numbers where there is no ko, by the position's number: one row with Black to
            play, and one with White. Positions that cannot arise have 0.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        moves = _Moves(graph)
        (black, white_kos), (white, black_kos) = moves.results(_BLACK), moves.results(_WHITE)
        values = _moves_to_capture(
            moves.with_kos(black, black_kos), moves.with_kos(white, white_kos)
        )
        count = len(moves.legal)
        self.table = np.zeros((2, 3**graph.size), np.uint8)
        self.table[:, moves.legal] = [row[:count] for row in values]
        self._kos = [(black_kos, values[_BLACK][count:]), (white_kos, values[_WHITE][count:])]

    def moves_needed(self, position: Position, *, black: bool) -> int:
        """`black` says whose turn it is."""
        graph, player = self._graph, _BLACK if black else _WHITE
        if graph.is_captured(position):
            return 0
        ternary, points = layouts(graph.size).ternary, graph.marked - 1
        number = ternary.item(position.black & points) + 2 * ternary.item(position.white & points)
        if position.ko is None:
            return int(self.table[player, number])
        kos, values = self._kos[player]
        return int(values[kos == number * graph.size + position.ko][0])

    def defence(self, position: Position) -> tuple[Move, Position]:
        """White's move and its result. It lives if it can, and otherwise holds out longest.

        Among equals, it leaves the smallest share of Black's moves winning, and then the fewest.
        """
        moves = self._graph.moves(position, black=False)
        needed = {move: self.moves_needed(after, black=True) for move, after in moves.items()}
        longest = max(needed.values())
        best = [move for move in moves if needed[move] == longest]
        move = min(best, key=lambda move: self._ease(moves[move])) if len(best) > 1 else best[0]
        return move, moves[move]

    def _ease(self, position: Position) -> tuple[float, int]:
        answers = self._graph.moves(position, black=True).values()
        winning = sum(self.moves_needed(after, black=False) < LIVES for after in answers)
        return winning / len(answers), len(answers)


@cache
def _solver(size: int) -> Callable[[Graph], Solution]:
    return lru_cache(min(5000, _CACHED_POSITIONS // 3**size))(Solution)


def solve(graph: Graph) -> Solution:
    """Solutions are cached, so a shape costs its time once in a process."""
    return _solver(graph.size)(graph)
