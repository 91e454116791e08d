"""The probe of rddl.toml: what a player that learns nothing earns."""

from collections.abc import Iterator, Sequence

import numpy as np

from relrl_logic import Policy, evaluate
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds import RDDLWorld


class RandomPlay:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return actions[self._random.integers(len(actions))]


class DoingNothing:
    def act(self, state: State, actions: Sequence[Atom]) -> Atom:
        return ("noop",)


def baselines(
    seed: int, domain: str, rule: str, instances: Sequence[int] = (5, 10), episodes: int = 100
) -> Iterator[dict[str, str | float]]:
    """The episodes are those on which the learner of the same seed is tested."""
    players = {"random": RandomPlay(seed), "noop": DoingNothing(), "rule": Policy.from_file(rule)}
    for instance in instances:
        world = RDDLWorld(domain, instance)
        yield {
            "test": f"instance {instance}",
            **{
                f"{name}_return": evaluate(player, world, episodes, seed).mean_return
                for name, player in players.items()
            },
        }
