"""A world whose rules are a PDDL or PPDDL domain."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Atom, State, atom_text, show
from relrl_logic.worlds.pddl import amounts, rewards
from relrl_logic.worlds.pddl.goals import goal_of
from relrl_logic.worlds.pddl.loading import load
from relrl_logic.worlds.pddl.model import Number, Problem
from relrl_logic.worlds.pddl.naming import Naming
from relrl_logic.worlds.pddl.situation import Situation
from relrl_logic.worlds.protocol import RelationalEnv


def pddl_text(atom: Atom) -> str:
    return f"({' '.join(map(str, atom))})"


class _Task:
    """A problem, and what is worked out about it once it is used."""

    def __init__(self, path: str, problem: Problem) -> None:
        self.path, self.problem = path, problem
        self.goal = goal_of(problem)
        self.naming = Naming(problem.domain)
        self.size = len(problem.objects), len(problem.initial) + len(self.goal.needed)

    @cached_property
    def situation(self) -> Situation:
        return Situation(self.problem, self.goal)

    @cached_property
    def fixed(self) -> State:
        changing = self.problem.changing()
        static = [atom for atom in self.problem.initial if atom[0] not in changing]
        return frozenset([*static, *self.naming.context(self.problem, self.goal)])

    @cached_property
    def has_costs(self) -> bool:
        return rewards.has_costs(self.problem)

    @cached_property
    def endings(self) -> rewards.Endings:
        return rewards.endings_of(self.problem, self.goal)

    def state(self) -> State:
        return self.fixed | self.situation.fluents()


class PDDLWorld(RelationalEnv):
    """Each episode is one of `problems`, which are files or folders. See docs/pddl.md.

    Without `problems`, they are those in the domain's own file.

    A folder stands for its `.pddl` and `.ppddl` files, in sorted order. A file that holds a domain
    as well as problems uses that domain, which must have the given one's name. Where a file holds
    several problems, each task is `path#name`.

    `actions()` follows the domain's order, and is alphabetical within each action. If the goal
    holds at the start, `reset` gives `info["is_success"]`, and the first step ends the episode with
    the goal's reward and changes nothing. `state_signatures`, `action_signatures`, `subtypes`,
    `constants` and `goal_markers` describe the domain for `Bias.infer`.
    """

    def __init__(
        self, domain: StrPath, problems: StrPath | Iterable[StrPath] | None = None
    ) -> None:
        super().__init__()
        tasks = [_Task(*entry) for entry in load(domain, problems).items()]
        self._tasks = {task.path: task for task in sorted(tasks, key=lambda task: task.size)}
        self._task: _Task | None = None
        self._offered: list[Atom] | None = None
        domains = [task.problem.domain for task in tasks]
        self.deterministic = all(task.problem.is_deterministic() for task in tasks)
        self.constants = tuple(
            dict.fromkeys(name for each in domains for name in (*each.constants, *each.borrowed))
        )
        parents = [entry for each in domains for entry in each.parents.items()]
        self.subtypes = tuple(dict.fromkeys((kind, wide) for kind, own in parents for wide in own))
        markers = [entry for task in tasks for entry in task.naming.goal_markers(task.goal).items()]
        self.goal_markers = dict(sorted(markers))
        goals = [(s, task.path) for task in tasks for s in task.naming.goal_signatures(task.goal)]
        self.state_signatures = _agreed(
            [(s, task.path) for task in tasks for s in task.naming.predicate_signatures()]
            + sorted(goals, key=lambda entry: entry[0].predicate)
            + [(s, task.path) for task in tasks for s in task.naming.static_signatures()]
        )
        self.action_signatures = _agreed(
            (s, task.path) for task in tasks for s in task.naming.action_signatures()
        )

    def tasks(self) -> list[str]:
        """The problems' paths, those with fewest objects first."""
        return list(self._tasks)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        super().reset(seed=seed)
        path = (options or {}).get("task")
        if path is None:
            path = self.tasks()[self.np_random.integers(len(self._tasks))]
        self._task = task = self._tasks[checks.one_of("task", str(path), self._tasks)]
        self._offered = None
        task.situation.restart(self.np_random.random)
        info: dict[str, Any] = {"task": task.path}
        if task.problem.goal is not None:
            info["is_success"] = task.situation.at_goal()
        return task.state(), info

    def actions(self) -> list[Atom]:
        if self._offered is None:
            self._offered = self._now().situation.actions()
        return list(self._offered)

    def some_actions(self, most: int) -> list[Atom]:
        """`actions()`, cut down to a fixed sample of `most` for each schema that has more."""
        return self._now().situation.some_actions(checks.whole("most", most, 1))

    def offers(self, action: Atom) -> bool:
        """Whether `actions()` would hold it, found without listing them."""
        atom_text(action)
        return self._now().situation.offers(action)

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        _, _, reward, terminated, truncated, info = self.advance(action)
        return self._now().state(), reward, terminated, truncated, info

    def advance(self, action: Atom) -> tuple[State, State, float, bool, bool, dict[str, Any]]:
        """`step`, with the atoms that became true and those that became false for the state."""
        task = self._now()
        added, deleted, gain = self._take(action)
        self._offered = None
        success = task.situation.at_goal()
        over = success or task.situation.is_dead_end()
        info: dict[str, Any] = {} if task.problem.goal is None else {"is_success": success}
        if task.has_costs:
            info["cost"] = amounts.plain(-gain)
        if over:
            gain += task.endings.goal if success else task.endings.dead_end
        return added, deleted, float(gain), over, False, info

    def changes(self, action: Atom) -> tuple[State, State]:
        """What `advance` would add and delete, in a deterministic domain. Not for learners."""
        if not self.deterministic:
            raise RelRLError("in a probabilistic domain an action has no single successor")
        added, deleted, _ = self._take(action)
        self._now().situation.undo(added, deleted)
        return added, deleted

    def render(self) -> str:
        """The facts, then the goal, the types and the costs, one atom a line."""
        task = self._now()
        context = frozenset(task.naming.context(task.problem, task.goal))
        atoms = sorted(task.state() - context) + sorted(context, key=atom_text)
        return "\n".join(map(pddl_text, atoms))

    def _now(self) -> _Task:
        if self._task is None:
            raise RelRLError("call reset() on the world first")
        return self._task

    def _take(self, action: Atom) -> tuple[State, State, Number]:
        situation = self._now().situation
        if not self.offers(action):
            raise RelRLError(f"{show(action)} is not on offer in this state")
        # A goal that holds from the start is not undone: the first step only ends the episode.
        if situation.at_goal():
            return frozenset(), frozenset(), 0
        return situation.take(action, self.np_random.random)


def _agreed(declared: Iterable[tuple[Signature, str]]) -> tuple[Signature, ...]:
    """Problems that bring their own domains must still share one vocabulary."""
    first: dict[tuple[str, int], tuple[Signature, str]] = {}
    for signature, path in declared:
        known, source = first.setdefault(signature.predicate, (signature, path))
        if known != signature:
            raise RelRLError(
                f"the domains of {source} and {path} give {signature.name} different types"
            )
    return tuple(signature for signature, _ in first.values())
