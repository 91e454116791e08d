"""What a report shows of a trained agent: its tree, its clauses and an episode."""

from contextlib import suppress
from typing import NamedTuple

from relrl_logic.agents.base import Agent
from relrl_logic.agents.registry import load
from relrl_logic.errors import RelRLError
from relrl_logic.experiments.building import build_world
from relrl_logic.experiments.design import Training
from relrl_logic.experiments.folder import Task
from relrl_logic.logic.terms import State
from relrl_logic.policy.explanation import Explanation
from relrl_logic.worlds.protocol import Episode, World
from relrl_logic.worlds.rendering import facts_text

_MOST_MOVES = 50
_STARTS_TRIED = 10
_MOST_DRAWN_LEAVES = 200


class Move(NamedTuple):
    state: str
    explanation: Explanation
    reward: float


class Exhibit(NamedTuple):
    tree_svg: str | None
    """None without Graphviz, and for a tree too large to read as a picture."""
    tree_text: str
    program: str
    moves: list[Move]
    last_state: str
    terminated: bool


def exhibit(task: Task, training: Training) -> Exhibit:
    agent = load(task.agent_path, trust=True)
    world = build_world(training.world_until(training.points[-1]), task.places)
    episode = Episode(world, _long_start(world), _MOST_MOVES)
    agent.reset()
    moves, terminated = [], False
    while not episode.over:
        state = _rendered(world, episode.state)
        explanation = agent.explain(episode.state, episode.actions)
        step = episode.step(agent.act(episode.state, episode.actions))
        moves.append(Move(state, explanation, step.reward))
        terminated = step.terminated
    program, last = agent.to_prolog(values=False), _rendered(world, episode.state)
    return Exhibit(_svg(agent), agent.draw(), program, moves, last, terminated)


def _long_start(world: World) -> int:
    """A seed whose episode takes more than a move or two, chosen without regard to the agent."""
    oracle = getattr(world, "optimal_steps", None)
    if oracle is None:
        return 0

    def distance(seed: int) -> int:
        world.reset(seed=seed)
        return oracle() or 0

    return max(range(_STARTS_TRIED), key=distance)


def _rendered(world: World, state: State) -> str:
    text = None
    with suppress(NotImplementedError):
        text = getattr(world, "render", lambda: None)()
    return text if isinstance(text, str) else facts_text(state)


def _svg(agent: Agent) -> str | None:
    if agent.leaf_count <= _MOST_DRAWN_LEAVES:
        with suppress(RelRLError):
            return agent.to_svg()
    return None
