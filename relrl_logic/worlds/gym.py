"""A Gymnasium environment as a relational world."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import gymnasium

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, State, atom_text, plain, show
from relrl_logic.worlds.limits import gymnasium_limit
from relrl_logic.worlds.protocol import RelationalEnv
from relrl_logic.worlds.spaces import allows, as_member

Actions = Sequence[Atom | str] | Mapping[Any, Any]


def _environment(env: object) -> gymnasium.Env[Any, Any]:
    if isinstance(env, str):
        try:
            return gymnasium.make(env)
        except (gymnasium.error.Error, ImportError) as error:
            raise RelRLError(f"Gymnasium cannot make {env!r}: {error}") from None
    if not isinstance(env, gymnasium.Env):
        raise RelRLError(f"expected a Gymnasium environment or its id, not {reprlib.repr(env)}")
    return env


def _action_table(actions: Actions | None, space: gymnasium.Space[Any]) -> dict[Atom, Any]:
    if isinstance(actions, Mapping):
        pairs = list(actions.items())
    elif isinstance(space, gymnasium.spaces.Discrete):
        numbers = range(int(space.start), int(space.start + space.n))
        names = [("action", number) for number in numbers] if actions is None else actions
        if isinstance(names, str | set | frozenset) or len(names) != len(numbers):
            raise RelRLError(
                f"the environment has {len(numbers)} actions: list an atom for each, in order, "
                "or give a dict from atoms to some of them"
            )
        pairs = list(zip(names, numbers, strict=True))
    else:
        raise RelRLError(f"for the action space {space}, give a dict from atoms to its actions")
    table = {}
    for name, native in pairs:
        atom = (name,) if isinstance(name, str) else name
        atom_text(atom)
        if atom in table:
            raise RelRLError(f"the action {show(atom)} is named twice")
        table[atom] = as_member(space, native)
        if not space.contains(table[atom]):
            raise RelRLError(f"{show(atom)} stands for {native!r}, which is not in {space}")
    return table


class GymWorld(RelationalEnv):
    """Any Gymnasium environment as a world. Rewards and time limits stay its own.

    Args:
        env: An environment, or an id for `gymnasium.make`.
        atoms: Returns or yields the atoms that hold in an observation. NumPy's numbers will do.
        actions: An atom or a name for each discrete action, in order; or a dict from atoms to the
            environment's actions, which can leave some out or pick points of a continuous space,
            in any number type. By default, `("action", 0)` and so on.
        masked: Offers only the actions that `info["action_mask"]` allows. It is read as the space's
            `sample(mask)` reads it; for `MultiDiscrete`, the masks may also be joined end to end.
        success: Says from the last step's reward and `terminated` whether an episode succeeded,
            as `info["is_success"]`. Without either, there is no success rate.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any] | str,
        atoms: Callable[[Any], Iterable[Atom]],
        actions: Actions | None = None,
        *,
        masked: bool = False,
        success: Callable[[float, bool], bool] | None = None,
    ) -> None:
        super().__init__()
        if not callable(atoms):
            raise RelRLError(f"atoms must be a function of an observation, not {atoms!r}")
        self.env = _environment(env)
        self._atoms = atoms
        self._native = _action_table(actions, self.env.action_space)
        self._masked = checks.flag("masked", masked)
        if not (success is None or callable(success)):
            raise RelRLError(f"success must be a function of reward and terminated: {success!r}")
        self._success = success
        self._offered: list[Atom] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._observed(observation, info), info

    def actions(self) -> list[Atom]:
        if self._offered is None:
            raise RelRLError("call reset() on the world first")
        return list(self._offered)

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        atom_text(action)
        if action not in self.actions():
            raise RelRLError(f"{show(action)} is not on offer in this state")
        observation, reward, terminated, truncated, info = self.env.step(self._native[action])
        if self._success is not None:
            info = {**info, "is_success": bool(self._success(float(reward), bool(terminated)))}
        state = self._observed(observation, info)
        return state, float(reward), bool(terminated), bool(truncated), info

    def step_limit(self) -> int | None:
        """That of a `TimeLimit`, or the `max_steps` of environments that truncate themselves."""
        own = getattr(self.env.unwrapped, "max_steps", None)
        return gymnasium_limit(self.env) or (own if isinstance(own, int) and own > 0 else None)

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()

    def _observed(self, observation: Any, info: dict[str, Any]) -> State:
        self._offered = self._unmasked(info) if self._masked else list(self._native)
        found = self._atoms(observation)
        if not isinstance(found, Iterable):
            raise RelRLError(f"the atoms function must return atoms, not {reprlib.repr(found)}")
        atoms = list(found)
        for atom in atoms:
            atom_text(atom)
        self._state = frozenset(map(plain, atoms))
        return self._state

    def _current(self) -> State:
        self.actions()  # refuses a world that has not been reset
        return self._state

    def _unmasked(self, info: dict[str, Any]) -> list[Atom]:
        if "action_mask" not in info:
            raise RelRLError('masked=True needs an environment that gives info["action_mask"]')
        space, mask = self.env.action_space, info["action_mask"]
        try:
            return [atom for atom, native in self._native.items() if allows(space, mask, native)]
        except (TypeError, ValueError) as error:
            raise RelRLError(f"{reprlib.repr(mask)} is no mask for {space}: {error}") from None
