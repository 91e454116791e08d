"""Tsume-Go as a world: the agent is Black, and each step includes White's answer."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, State, show
from relrl_logic.worlds.go import diagrams
from relrl_logic.worlds.go.board import Frame, Graph, Move, Position, Problem, members
from relrl_logic.worlds.go.problems import FEWEST_POINTS, SPLITS, generate
from relrl_logic.worlds.go.solver import LIVES, MOST_POINTS, solve
from relrl_logic.worlds.pictures import Svg
from relrl_logic.worlds.protocol import RelationalEnv

_STEPS_PER_POINT = 6


class TsumeGo(RelationalEnv):
    """Life and death in Go. Black must capture a white string, against a perfect defence.

    The capture pays 1, and a game that ends without it costs 1.

    States hold the shape, as `adjacent(P, Q)` and `borders(P, String)`; what is on each open point,
    as `empty(P)`, `ko(P)` and `stone(P, String)`; and the strings, as `colour(String, Colour)` and
    `liberty(String, P)`. The strings `marked` and `wall` are the target and Black's wall.

    In a diagram, `X` is Black, `O` is White and `@` is the marked string. `.` is an empty open
    point, `*` is one that ko forbids, and `-` is outside. Columns are a to t without i, on a 19 by
    19 board. Black strings with a liberty outside are the wall.

    Args:
        points: The number of open points, from 5 to 12, or several to draw from.
        split: "train" or "test". No shape is in both, however it is turned or placed.
        problems: How many problems of each size there are to draw from.
        cut_short: Ends a game as soon as White is sure to live. Otherwise it goes on until Black
            has no move or runs out of steps. The same games are won either way.
        diagram: A problem of your own, written as by `render()`, in place of generated ones.
    """

    deterministic = True

    def __init__(
        self,
        points: int | Sequence[int] = (5, 6, 7),
        *,
        split: str = "train",
        problems: int = 300,
        cut_short: bool = True,
        diagram: str | None = None,
    ) -> None:
        super().__init__()
        sizes = points if isinstance(points, list | tuple | range) and points else [points]
        self._sizes = [checks.whole("points", size, FEWEST_POINTS, MOST_POINTS) for size in sizes]
        self._split = checks.one_of("split", split, SPLITS)
        self._problems = checks.whole("problems", problems, 1)
        self._cut_short = checks.flag("cut_short", cut_short)
        if not isinstance(diagram, str | None):
            raise RelRLError(f"diagram must be text, not {checks.shown(diagram)}")
        self._own = None if diagram is None else diagrams.read(diagram)
        self._begin(self._own or generate(self._sizes[0], self._split, 0))

    def _begin(self, problem: Problem) -> None:
        self._frame, self._position = problem
        self._graph = self._frame.graph
        self._latest: list[Move] = []
        self._steps = 0
        self._is_over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        """Draws a problem."""
        super().reset(seed=seed)
        size = self._sizes[self.np_random.integers(len(self._sizes))]
        number = int(self.np_random.integers(self._problems))
        self._begin(self._own or generate(size, self._split, number))
        return _facts(self._frame, self._position), {"is_success": False}

    def _offer(self) -> dict[Atom, Move]:
        if self._is_over:
            return {}
        names = self._frame.names
        return {
            ("pass",) if move is None else ("play", names[move]): move
            for move in _black_moves(self._graph, self._position)
        }

    def actions(self) -> list[Atom]:
        """`play(Point)` for each legal move, and `pass` where there is none or there is a ko."""
        return list(self._offer())

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        """Plays Black's move, and White's answer."""
        offer = self._offer()
        if not isinstance(action, tuple) or action not in offer:
            legal = ", ".join(map(show, offer)) or "none, since the game is over"
            raise RelRLError(f"{checks.shown(action)} is not a legal move; those are: {legal}")
        move, graph = offer[action], self._graph
        gives_up = move is None and self._position.ko is None
        self._position, self._latest = _black_moves(graph, self._position)[move], [move]
        is_won = graph.is_captured(self._position)
        if not (is_won or gives_up):
            answer, self._position = _defence(graph, self._position)
            self._latest.append(answer)
        self._steps += 1
        self._is_over = is_won or gives_up or (self._cut_short and self.optimal_steps() is None)
        reward = 1.0 if is_won else -1.0 if self._is_over else 0.0
        truncated = not self._is_over and self._steps >= self.step_limit()
        state = _facts(self._frame, self._position)
        return state, reward, self._is_over, truncated, {"is_success": is_won}

    def optimal_steps(self) -> int | None:
        """The fewest moves that force the capture, or None if White lives."""
        needed = solve(self._graph).moves_needed(self._position, black=True)
        return None if needed == LIVES else needed

    def killing_moves(self) -> list[Atom]:
        """The actions after which White still cannot live, the quickest first.

        Like `optimal_steps()`, this is for scoring and teaching. No learner sees it.
        """
        results, solution = _black_moves(self._graph, self._position), solve(self._graph)
        needed = {
            action: solution.moves_needed(results[move], black=False)
            for action, move in self._offer().items()
        }
        return sorted(
            (action for action in needed if needed[action] < LIVES), key=needed.__getitem__
        )

    def step_limit(self) -> int:
        """Six moves for each open point."""
        return _STEPS_PER_POINT * self._graph.size

    def render(self) -> Any:
        """The board as text."""
        return diagrams.write(diagrams.board_of(self._frame, self._position))

    def picture(self) -> Svg:
        """The board as SVG, with Black's last move as 1 and White's answer as 2."""
        frame, said, latest = self._frame, [], {}
        for label, player, move in zip("12", ("Black", "White"), self._latest, strict=False):
            said.append(f"{label}: {player} {'passes' if move is None else frame.names[move]}.")
            if move is not None:
                latest[frame.points[move]] = label
        if self._graph.is_captured(self._position):
            said.append("Captured.")
        else:
            said.append("White lives." if self._is_over else "Black to play.")
        return diagrams.draw(diagrams.board_of(frame, self._position), latest, " ".join(said))


@lru_cache(1000)
def _black_moves(graph: Graph, position: Position) -> dict[Move, Position]:
    moves = graph.moves(position, black=True)
    # Unless it waits out a ko, a pass only lets White end the game by passing too.
    if len(moves) > 1 and position.ko is None:
        del moves[None]
    return moves


@lru_cache(50_000)
def _defence(graph: Graph, position: Position) -> tuple[Move, Position]:
    return solve(graph).defence(position)


def _facts(frame: Frame, position: Position) -> State:
    return frozenset(_describe(frame, position))


def _describe(frame: Frame, position: Position) -> Iterator[Atom]:
    graph, names = frame.graph, frame.names
    empty = graph.empty(position)
    for point in range(graph.size):
        for other in members(graph.neighbours[point]):
            if other < graph.size:
                yield "adjacent", names[point], names[other]
            else:
                yield "borders", names[point], names[other]
    for point in members(empty):
        yield "empty", names[point]
    if position.ko is not None:
        yield "ko", names[position.ko]
    for colour, stones in (("black", position.black), ("white", position.white)):
        for string in graph.strings(stones):
            # The fixed strings have the last nodes, and so keep their names as they grow.
            last = string.bit_length() - 1
            name = names[last] if last >= graph.size else f"s_{names[last]}"
            yield "colour", name, colour
            for point in members(string & graph.marked - 1):
                yield "stone", names[point], name
            for point in members(graph.touching(string) & empty):
                yield "liberty", name, names[point]
