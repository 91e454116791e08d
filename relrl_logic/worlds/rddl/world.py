"""A world whose rules are an RDDL domain."""

from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic.terms import Atom, State, atom_text, show
from relrl_logic.worlds.protocol import RelationalEnv
from relrl_logic.worlds.rddl.actions import JointAction
from relrl_logic.worlds.rddl.loading import Instances, Source, load
from relrl_logic.worlds.rddl.naming import Naming, Reader
from relrl_logic.worlds.rddl.simulation import explained, simulator_of


class _Task:
    """An instance, ready to be played."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.simulator = simulator_of(source)
        self.model = model = self.simulator.rddl
        self.naming = Naming(model)
        with explained(source):
            self.joint = JointAction(self.simulator, self.naming)
        self.fluents = Reader(model, model.state_fluents)
        self.observations = Reader(model, model.observ_fluents) if model.observ_fluents else None
        types = [
            (signature.name, name)
            for kind, signature in self.naming.types.items()
            for name in model.type_to_objects[kind]
        ]
        non_fluents = Reader(model, model.non_fluents).facts(self.simulator.init_values)
        self.fixed = frozenset([*types, *non_fluents])
        ground = sum(len(model.variable_groundings[name]) for name in model.state_fluents)
        self.size = ground, len(types)


class RDDLWorld(RelationalEnv):
    """Each episode is one of `instances`, as pyRDDLGym simulates it. See docs/rddl.md.

    `domain` is a file, or a name in rddlrepository. `instances` are files or folders, or the
    repository's numbers; by default all of those, or the instances in the domain's own file.

    An instance's non-fluents may be in any of the files. Where a file holds several instances, each
    task is `path#name`. After `reset(seed=s)`, the same actions give the same states and rewards as
    in pyRDDLGym. `reset` gives the instance's discount as `info["discount"]`.

    The horizon truncates an episode, and so does a broken state invariant, or a broken state-action
    constraint that mentions no action. A `termination` condition or `terminate-when` terminates it,
    and so does a state with no legal action.

    These are refused, besides continuous actions: actions whose value is an object, constraints
    that draw at random or mention an intermediate or next-state fluent, external Python functions,
    over 5 million ground fluents, and preconditions that 200,000 tries do not settle.
    """

    def __init__(self, domain: StrPath, instances: Instances | None = None) -> None:
        super().__init__()
        tasks = [(name, _Task(source)) for name, source in load(domain, instances).items()]
        self._tasks = dict(sorted(tasks, key=lambda entry: entry[1].size))
        self._task: _Task | None = None
        self._seen: State = frozenset()
        self._time = 0
        self._over = False
        model, naming = tasks[0][1].model, tasks[0][1].naming
        concurrent = any(task.joint.most > 1 for _, task in tasks)
        self.constants = tuple(
            name
            for kind, names in model.type_to_objects.items()
            if kind in model.enum_types
            for name in names
        )
        self.state_signatures = (
            *naming.signatures(model.observ_fluents or model.state_fluents),
            *(naming.chosen.values() if concurrent else ()),
            *naming.signatures(model.non_fluents),
            *naming.types.values(),
        )
        self.action_signatures = (naming.noop, *naming.actions.values())

    def tasks(self) -> list[str]:
        """The instances' numbers or paths, those with fewest ground state fluents first."""
        return list(self._tasks)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        super().reset(seed=None if seed is None else checks.whole("seed", seed))
        name = (options or {}).get("task")
        if name is None:
            # A stream apart, so that the simulator draws what pyRDDLGym would with this seed.
            name = self.tasks()[self.np_random.spawn(1)[0].integers(len(self._tasks))]
        self._task = task = self._tasks[checks.one_of("task", str(name), self._tasks)]
        task.simulator.rng = self.np_random
        self._time, self._over = 0, False
        with explained(task.source):
            arrays, terminated = task.simulator.reset()
            self._begin_step(terminated)
        self._seen = task.fixed.union(() if task.observations else task.fluents.facts(arrays))
        return self._seen, {"task": str(name), "time": 0, "discount": task.model.discount}

    def actions(self) -> list[Atom]:
        """Doing nothing, or nothing more, comes first if it is allowed."""
        return list(self._now().joint.offer)

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        """Adds the action to the RDDL step under way, and takes that step once it is complete."""
        task = self._now()
        atom_text(action)
        if self._over:
            raise RelRLError("the episode is over: call reset()")
        if action not in task.joint.offer:
            raise RelRLError(f"{show(action)} is not on offer in this state")
        with explained(task.source):
            if not task.joint.choose(action):
                return self._seen | self._markers(), 0.0, False, False, {"time": self._time}
            arrays, reward, terminated = task.simulator.step(task.joint.arrays())
            self._time += 1
            valid = task.simulator.check_state_invariants(silent=True)
            self._begin_step(terminated)
        self._seen = task.fixed.union((task.observations or task.fluents).facts(arrays))
        truncated = not valid or self._time == task.model.horizon
        terminated = not task.joint.offer
        self._over = terminated or truncated
        return self._seen, reward, terminated, truncated, {"time": self._time}

    def step_limit(self) -> int | None:
        """The most choices that can be made before the horizon, where the episode ends."""
        task = self._now()
        return None if task.model.horizon is None else int(task.model.horizon * task.joint.most)

    def whole_state(self) -> State:
        """The state, with the state fluents that a POMDP hides. Not for learners."""
        task = self._now()
        return self._seen.union(self._markers(), task.fluents.facts(task.simulator.subs))

    def render(self) -> str:
        """The time, the facts that can change, then the fixed ones, one a line."""
        task = self._now()
        limit = "" if task.model.horizon is None else f" of {task.model.horizon}"
        groups = (self.whole_state() - task.fixed, task.fixed)
        facts = [line for group in groups for line in sorted(map(show, group))]
        return "\n".join([f"time {self._time}{limit}", *facts])

    def _now(self) -> _Task:
        if self._task is None:
            raise RelRLError("call reset() on the world first")
        return self._task

    def _begin_step(self, terminated: bool) -> None:
        joint = self._now().joint
        if terminated:
            joint.close()
        else:
            joint.begin()

    def _markers(self) -> State:
        task = self._now()
        return frozenset(map(task.naming.marker, task.joint.chosen()))
