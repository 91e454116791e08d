"""A world whose rules are a Prolog file."""

import itertools
import math
from typing import Any

import numpy as np

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath
from relrl_logic.logic import engine
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import (
    Atom,
    State,
    atom_from_json,
    atom_text,
    list_text,
    quote,
    show,
    to_text,
)
from relrl_logic.worlds.protocol import RelationalEnv, checked_reward
from relrl_logic.worlds.rendering import facts_text


def _parameter_text(value: object) -> str:
    """Lists and ranges become lists, and so does a tuple that does not start with a name."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | range) or (
        isinstance(value, tuple) and not (value and isinstance(value[0], str))
    ):
        return list_text(map(_parameter_text, value))
    return to_text(value)


class PrologWorld(RelationalEnv):
    """A world whose rules are a Prolog file. `parameters` override its `parameter/2` facts.

    Lists and ranges arrive in Prolog as lists, and booleans as `true` and `false`. A tuple that
    starts with a name is a compound term.
    """

    def __init__(self, path: StrPath, /, **parameters: object) -> None:
        super().__init__()
        self._program = Program.from_file(path)
        pairs = []
        for name, value in parameters.items():
            try:
                pairs.append(f"'-'({quote(name)},{_parameter_text(value)})")
            except ValueError as error:
                raise RelRLError(f"the parameter {name}: {error}") from None
        self._parameters = list_text(pairs)
        self._load()

    def _load(self) -> None:
        self._module, (states, actions, subtypes, oracle, random, certain) = self._program.load(
            "world",
            lambda module, text: f"relrl_world:load_world({module},{self._parameters},{text})",
        )
        self.state_signatures = tuple(Signature(name, tuple(types)) for name, *types in states)
        self.action_signatures = tuple(Signature(name, tuple(types)) for name, *types in actions)
        self.subtypes = tuple((narrow, wide) for narrow, wide in subtypes)
        self._has_oracle = bool(oracle)
        self._draws_while_stepping = bool(random)
        self._deterministic = bool(certain)
        self._ids = itertools.count()
        self._offered: dict[Atom, None] | None = None

    @property
    def deterministic(self) -> bool:
        """Whether the observed state and the action are known to settle the next step."""
        return self._deterministic

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the rules, and needs a `reset`."""
        return {key: value for key, value in vars(self).items() if key not in ("_module", "_ids")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()
        self._deterministic = state["_deterministic"]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        super().reset(seed=seed)
        state = self._observed(*self._ask("begin", next(self._ids), self._seed()))
        self._episode_limit = self._time_limit()
        self._steps_left = self._episode_limit or math.inf
        return state, {}

    def step_limit(self) -> int | None:
        """The steps after which the current episode is truncated."""
        self._on_offer()
        return self._episode_limit

    def _time_limit(self) -> int | None:
        return None

    def actions(self) -> list[Atom]:
        return list(self._on_offer())

    def step(self, action: Atom) -> tuple[State, float, bool, bool, dict[str, Any]]:
        text = atom_text(action)
        if action not in self._on_offer():
            raise RelRLError(f"{show(action)} is not on offer in this state")
        seed = self._seed() if self._draws_while_stepping else "none"
        reward, terminal, success, *view = self._ask(
            "step", next(self._ids), text, to_text(self.np_random.random()), seed
        )
        info = {} if success < 0 else {"is_success": bool(success)}
        self._steps_left -= 1
        truncated = self._steps_left <= 0 and not terminal
        state = self._observed(*view)
        return state, checked_reward(action, reward), bool(terminal), truncated, info

    def optimal_steps(self) -> int | None:
        """The fewest steps from here to the goal, or None if the file does not say."""
        self._on_offer()
        steps = self._ask("optimal_steps") if self._has_oracle else None
        return steps if isinstance(steps, int) else None

    def whole_state(self) -> State:
        """All the facts, including those that `observe/1` hides. No learner calls this."""
        self._on_offer()
        return frozenset(map(atom_from_json, self._ask("whole_state")[1:]))

    def render(self) -> Any:
        return facts_text(self.whole_state())

    def _on_offer(self) -> dict[Atom, None]:
        if self._offered is None:
            raise RelRLError("call reset() on the world first")
        return self._offered

    def _seed(self) -> int:
        return int(self.np_random.integers(2**62))

    def _ask(self, name: str, *arguments: object) -> Any:
        return engine.ask(
            f"relrl_world:{name}({','.join([self._module.name, *map(str, arguments)])})"
        )

    def _observed(self, facts: list[Any], actions: list[Any] | str) -> State:
        if actions != "same":
            self._offered = dict.fromkeys(map(atom_from_json, actions[1:]))
        return frozenset(map(atom_from_json, facts[1:]))
