"""Probes for teaching.toml: on(A, B) learned on 3 to 5 blocks, without acting."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from relrl_logic import Bias, FittedAgent, Policy, evaluate
from relrl_logic.logic.terms import Atom, State
from relrl_logic.worlds import BlocksWorld
from relrl_logic.worlds.protocol import Episode, Step, episode_seed

Teacher = Callable[[State, Sequence[Atom], np.random.Generator], Atom]


def _optimal(state: State, actions: Sequence[Atom]) -> list[Atom]:
    """The goal's own move, or any that takes a block off A or B and puts it on neither."""
    (goal,) = (atom[1:] for atom in state if atom[0] == "goal_on")
    below = {atom[1]: atom[2] for atom in state if atom[0] == "on"}

    def covers(block: str) -> bool:
        return block != "floor" and (block in goal or covers(below[block]))

    if ("move", *goal) in actions:
        return [("move", *goal)]
    return [move for move in actions if covers(below[move[1]]) and not covers(move[2])]


def _any(actions: Sequence[Atom], random: np.random.Generator) -> Atom:
    return actions[random.integers(len(actions))]


TEACHERS: dict[str, Teacher] = {
    "random": lambda state, actions, random: _any(actions, random),
    "any optimal": lambda state, actions, random: _any(_optimal(state, actions), random),
    "first optimal": lambda state, actions, random: _optimal(state, actions)[0],
    "to the floor": lambda state, actions, random: min(
        _optimal(state, actions), key=lambda move: move[2] != "floor"
    ),
}


def steps_of(teacher: str, episodes: int, seed: int, max_steps: int = 30) -> Iterator[Step]:
    world, random = BlocksWorld((3, 4, 5)), np.random.default_rng(seed)
    for number in range(episodes):
        episode = Episode(world, episode_seed(seed, number), max_steps)
        while not episode.over:
            yield episode.step(TEACHERS[teacher](episode.state, episode.actions, random))


def taught(seed: int, teacher: str, episodes: int, tests: int = 100) -> dict[str, float]:
    """Random play is given as a log, and an expert's as demonstrations without rewards."""
    steps, agent = list(steps_of(teacher, episodes, seed)), FittedAgent(Bias.builtin("blocks"))
    began = time.process_time()
    if teacher == "random":
        agent.fit(
            (s.state, s.action, s.reward, s.next_state, s.terminated, s.actions) for s in steps
        )
    else:
        agent.imitate((s.state, s.actions, s.action) for s in steps)
    seconds, played = time.process_time() - began, []
    result = evaluate(agent, BlocksWorld(50), tests, seed, max_steps=50, record=played.append)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "policy.pl")
        path.write_text(agent.to_prolog(), encoding="utf-8")
        policy = Policy.from_file(path)
    agreed = [
        policy.act(s.state, s.actions) == agent.act(s.state, s.actions)
        for s in (*steps[:200], *played[:200])
    ]
    return {
        "optimal_rate": result.optimal_rate,
        "export_agrees": float(np.mean(agreed)),
        "said_too_little": float(agent.diagnosis() is not None),
        "rules": len(agent.policy.rules),
        "steps": len(steps),
        "seconds": seconds,
    }
