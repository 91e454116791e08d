"""A world whose rules are a PDDL or PPDDL domain."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, as_path
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Atom, State, atom_text, show
from relrl_logic.worlds.pddl.model import ROOT_TYPE, Literal, Parameters, Problem, involves_chance
from relrl_logic.worlds.pddl.reading import read_domain, read_problem
from relrl_logic.worlds.pddl.situation import Situation
from relrl_logic.worlds.protocol import RelationalEnv


def pddl_text(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def _problem_files(problems: StrPath | Iterable[StrPath], domain: Path) -> list[Path]:
    several = isinstance(problems, Iterable) and not isinstance(problems, str)
    paths = [as_path(each) for each in (problems if several else [problems])]  # type: ignore[union-attr]
    files = []
    for path in sorted(paths) if isinstance(problems, set | frozenset) else paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.glob("[!.]*"))
            if file.suffix.lower() in (".pddl", ".ppddl") and file.resolve() != domain.resolve()
        ]
        if not inside:
            raise RelRLError(f"the folder {path} holds no .pddl problem")
        files += inside
    if not files:
        raise RelRLError("a PDDL world needs at least one problem")
    return files


def _goal_name(literal: Literal) -> str:
    return f"goal_{'' if literal.positive else 'not_'}{literal.predicate}"


class PDDLWorld(RelationalEnv):
    """Each episode is one of `problems`, which are files or folders. See docs/pddl.md."""

    def __init__(self, domain: StrPath, problems: StrPath | Iterable[StrPath]) -> None:
        super().__init__()
        self._domain = read_domain(domain)
        self.constants = tuple(self._domain.constants)
        read = {
            str(path): read_problem(path, self._domain)
            for path in _problem_files(problems, as_path(domain))
        }
        self._problems = dict(sorted(read.items(), key=lambda item: self._size(item[1])))
        self._type_names = {
            kind: f"type_{kind}" if len(self._domain.predicates.get(kind, ())) == 1 else kind
            for kind in self._domain.lineages
            if kind != ROOT_TYPE
        }
        self.state_signatures = self._state_signatures(domain)
        self.action_signatures = tuple(
            self._signature(schema.name, schema.parameters)
            for schema in self._domain.schemas.values()
        )
        self.subtypes = tuple((kind, self._domain.lineages[kind][1]) for kind in self._type_names)
        self.deterministic = not any(
            involves_chance(schema.effects) for schema in self._domain.schemas.values()
        )
        self._situation: Situation | None = None
        self._context: State = frozenset()
        self._offered: list[Atom] | None = None

    def tasks(self) -> list[str]:
        """The problems' paths, those with fewest objects first."""
        return list(self._problems)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        super().reset(seed=seed)
        task = (options or {}).get("task")
        if task is None:
            task = self.tasks()[self.np_random.integers(len(self._problems))]
        problem = self._problems[checks.one_of("task", str(task), self._problems)]
        self._situation = Situation(self._domain, problem)
        self._context = self._goal_and_types(problem)
        self._offered = None
        return self._state(), {"task": str(task), "is_success": self._situation.at_goal()}

    def actions(self) -> list[Atom]:
        if self._offered is None:
            self._offered = self._now().actions()
        return list(self._offered)

    def offers(self, action: Atom) -> bool:
        atom_text(action)
        return self._now().offers(action)

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        _, _, reward, terminated, truncated, info = self.advance(action)
        return self._state(), reward, terminated, truncated, info

    def advance(self, action: Atom) -> tuple[State, State, float, bool, bool, dict[str, Any]]:
        """`step`, with the atoms that became true and false in place of the state."""
        situation = self._offering(action)
        added: set[Atom] = set()
        deleted: set[Atom] = set()
        # A goal that holds from the start is not undone: the first step only ends the episode.
        if not situation.at_goal():
            added, deleted = situation.changes(action, self.np_random.random)
            situation.update(added, deleted)
            self._offered = None
        success = situation.at_goal()
        over = success or situation.is_dead_end()
        info = {"is_success": success}
        return frozenset(added), frozenset(deleted), float(success), over, False, info

    def changes(self, action: Atom) -> tuple[State, State]:
        """What `advance` would add and delete, in a deterministic domain. Not for learners."""
        if not self.deterministic:
            raise RelRLError("in a probabilistic domain an action has no single successor")
        added, deleted = self._offering(action).changes(action, self.np_random.random)
        return frozenset(added), frozenset(deleted)

    def successor(self, action: Atom) -> State:
        """The state that `step` would return, in a deterministic domain. Not for learners."""
        if not self.deterministic:
            raise RelRLError("in a probabilistic domain an action has no single successor")
        added, deleted = self._offering(action).changes(action, self.np_random.random)
        return (self._state() - deleted) | added

    def render(self) -> str:
        """The facts, then the goal and the types, one atom a line."""
        atoms = sorted(self._now().facts) + sorted(self._context)
        return "\n".join(map(pddl_text, atoms))

    def _now(self) -> Situation:
        if self._situation is None:
            raise RelRLError("call reset() on the world first")
        return self._situation

    def _offering(self, action: Atom) -> Situation:
        situation = self._now()
        if not self.offers(action):
            raise RelRLError(f"{show(action)} is not on offer in this state")
        return situation

    def _state(self) -> State:
        return self._context.union(self._now().facts)

    @staticmethod
    def _size(problem: Problem) -> tuple[int, int]:
        return len(problem.objects), len(problem.initial) + len(problem.goal)

    def _goal_and_types(self, problem: Problem) -> State:
        goal = [(_goal_name(literal), *literal.arguments) for literal in problem.goal]
        types = [
            (self._type_names[wide], name)
            for name, kind in problem.objects.items()
            for wide in self._domain.lineages[kind][:-1]
        ]
        return frozenset(goal + types)

    def _signature(self, name: str, parameters: Parameters) -> Signature:
        return Signature(name, tuple(self._domain.common_type(types) for _, types in parameters))

    def _state_signatures(self, path: StrPath) -> tuple[Signature, ...]:
        predicates = self._domain.predicates
        goals = {
            _goal_name(literal): predicates[literal.predicate]
            for problem in self._problems.values()
            for literal in problem.goal
        }
        for name in sorted(goals.keys() & predicates.keys()):
            if len(goals[name]) == len(predicates[name]):
                raise RelRLError(f"{path}: rename the predicate {name}: goal atoms take that name")
        return (
            *(self._signature(*entry) for entry in [*predicates.items(), *sorted(goals.items())]),
            *(Signature(name, (kind,)) for kind, name in self._type_names.items()),
        )
