"""Solving a PDDL problem by following a policy, without search."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation import walking
from relrl_logic.files import StrPath, as_path
from relrl_logic.logic.terms import Atom, State, indicator
from relrl_logic.worlds.limits import planning_limit
from relrl_logic.worlds.pddl.world import PDDLWorld, pddl_text

# A memoryless policy is lost at its second visit to a state; any other gets some more.
_MOST_VISITS = 10

# Once overridden, a policy may be shown this many actions in all before it must have met more of
# the goal than ever. Each question counts as a hundred more. It comes to a few seconds at any size.
_PATIENCE = 300_000
_QUESTION = 100


@dataclass(frozen=True)
class Solution:
    """As text it is an IPC plan: one action a line, and then the cost."""

    actions: tuple[Atom, ...]
    skipped: int
    """How many of the policy's choices were passed over for leading back to a visited state."""
    failure: str | None = None
    """Why the goal was not reached."""
    first_skip: int | None = None
    """The number of the first step that was not the policy's own choice, from 1."""
    general_cost: int | float | None = None
    """The sum of the actions' costs, if the problem gives them any."""

    @property
    def solved(self) -> bool:
        return self.failure is None

    @property
    def cost(self) -> int | float:
        return len(self.actions) if self.general_cost is None else self.general_cost

    @property
    def caveat(self) -> str | None:
        """How these actions differ from what the policy does alone, if they do."""
        if not self.skipped:
            return None
        choices = "1 choice" if self.skipped == 1 else f"{self.skipped:,} choices"
        return (
            f"the policy was overridden, first at step {self.first_skip}: skipped {choices} that "
            "led back to a visited state. Alone, it and its exported program would loop"
        )

    def __str__(self) -> str:
        lines = list(map(pddl_text, self.actions))
        if self.caveat:
            lines.append(f"; {self.caveat}")
        if self.solved:
            kind = "unit" if self.general_cost is None else "general"
            lines.append(f"; cost = {self.cost} ({kind} cost)")
        return "\n".join(lines)


class _Progress:
    """Notices when more of the goal's atoms are met than ever before."""

    def __init__(self, start: State) -> None:
        self._wanted: dict[Atom, int] = {}
        for name, *arguments in start:
            if name.startswith("goal_"):
                self._wanted[name.removeprefix("goal_"), *arguments] = 1
            if name.startswith("goal_not_"):
                self._wanted[name.removeprefix("goal_not_"), *arguments] = -1
        self._met = self._most = 0

    def is_record(self, move: walking.Move) -> bool:
        self._met += sum(self._wanted.get(atom, 0) for atom in move.added)
        self._met -= sum(self._wanted.get(atom, 0) for atom in move.deleted)
        before, self._most = self._most, max(self._most, self._met)
        return self._most > before


class _Stuck(Exception):
    """Its text says why."""


class _Solver:
    def __init__(self, agent: Any, world: PDDLWorld, start: State, skip: bool) -> None:
        self._world = world
        self._walk = walking.start_walk(agent, world, start)
        memoryless = walking.is_memoryless(agent)
        # Asking again would put a choice that was never taken into an agent's memory.
        may_ask_again = memoryless or not hasattr(agent, "reset")
        self._skipping = skip and world.deterministic and may_ask_again
        self._most_visits = 1 if memoryless else _MOST_VISITS
        self._fingerprints = walking.Fingerprints()
        self._visits = Counter([self._fingerprints.current])
        self._progress = _Progress(start)
        self._wasted = 0
        """The work since the policy was overridden, unless it has made progress since."""
        self._offer_size = 0
        self.plan: list[Atom] = []
        self.costs: list[int | float] = []
        self.skipped = 0
        self.first_skip: int | None = None

    def run(self, max_steps: int, patience: float) -> None:
        while len(self.plan) < max_steps:
            action = self._next_action(patience)
            move = self._walk.take(action)
            self.plan.append(action)
            if "cost" in move.info:
                self.costs.append(move.info["cost"])
            if move.info["is_success"]:
                return
            if move.terminated:
                raise _Stuck("no action applies: a dead end")
            if self._progress.is_record(move):
                self._wasted = 0
            here = self._fingerprints.follow(move)
            self._visits[here] += 1
            if self._world.deterministic and self._visits[here] > self._most_visits:
                raise _Stuck(f"the policy goes round in circles, last by {pddl_text(action)}")
        raise _Stuck("the step limit was reached")

    def _next_action(self, patience: float) -> Atom:
        decision = self._walk.choose()
        if decision is None:
            raise _Stuck("no action applies: a dead end")
        if self._wasted:
            self._waste(patience)
        action, others = decision.action, None
        while self._skipping and self._leads_back(action):
            self.skipped += 1
            self.first_skip = self.first_skip or len(self.plan) + 1
            others = [other for other in others or self._world.actions() if other != action]
            if not others:
                raise _Stuck("every action leads back to a visited state")
            self._offer_size = len(others)
            self._waste(patience)
            action = self._walk.choose_from(others).action
        return action

    def _leads_back(self, action: Atom) -> bool:
        return self._fingerprints.after(*self._world.changes(action)) in self._visits

    def _waste(self, patience: float) -> None:
        self._wasted += _QUESTION + self._offer_size
        if self._wasted > patience:
            raise _Stuck(
                "the policy goes round in circles, and skipping visited states brings it no "
                "nearer the goal (set max_steps to let it wander on)"
            )


def solve(
    agent: walking.Actor,
    domain: StrPath,
    problem: StrPath,
    *,
    skip_visited: bool = True,
    max_steps: int | None = None,
    seed: int = 0,
) -> Solution:
    """Follows the policy. When its choice leads to a visited state, asks again without it.

    Nothing is skipped for an agent with memory, or in a probabilistic domain: for both, coming
    back can be right. There the result is the one run that `seed` draws.

    An object of your own that has `reset()` is taken to have memory, unless it sets
    `memoryless = True`. Without `max_steps`, the limit is 10,000 plus the square of the number of
    objects, and the run also fails if skipping brings it no nearer the goal for some 3,000 choices.
    Without `skip_visited` it fails on coming back to a state; with memory, at the eleventh visit.
    """
    checks.flag("skip_visited", skip_visited)
    if max_steps is not None:
        checks.whole("max_steps", max_steps, 1)
    if not callable(getattr(agent, "act", None)):
        raise RelRLError(f"{agent!r} has no act() method to solve with")
    if as_path(problem).is_dir():
        raise RelRLError(f"{problem} is a folder: solve takes one problem file")
    world = PDDLWorld(domain, problem)
    if len(world.tasks()) > 1:
        raise RelRLError(f"{problem} holds {len(world.tasks())} problems: solve takes one")
    _check_domain(agent, world, domain)
    start, info = world.reset(seed=checks.whole("seed", seed))
    if "is_success" not in info:
        raise RelRLError(f"{problem} has no goal to solve for: score the policy with evaluate")
    walking.reset_actor(agent)
    solver, failure = _Solver(agent, world, start, skip_visited), None
    try:
        if not info["is_success"]:
            patience = _PATIENCE if max_steps is None else float("inf")
            solver.run(max_steps or planning_limit(start), patience)
    except _Stuck as reason:
        failure = str(reason)
    cost = _total(solver.costs) if solver.costs else None
    return Solution(tuple(solver.plan), solver.skipped, failure, solver.first_skip, cost)


def _total(costs: list[int | float]) -> int | float:
    """In decimal, as the file has them: 0.1 and 0.2 make 0.3."""
    total = sum(Decimal(str(cost)) for cost in costs)
    return int(total) if total == int(total) else float(total)


def _check_domain(agent: object, world: PDDLWorld, domain: StrPath) -> None:
    if bias := getattr(agent, "bias", None):
        known = {signature.predicate for signature in bias.actions}
        if known.isdisjoint(signature.predicate for signature in world.action_signatures):
            names = ", ".join(map(indicator, sorted(known)))
            raise RelRLError(f"{domain}: the agent is for another domain, with the actions {names}")
