"""What a report shows of a trained agent: its policy, its model and an episode."""

from collections.abc import Iterator
from typing import NamedTuple

from relrl_logic.agents.registry import load
from relrl_logic.experiments.building import build_world
from relrl_logic.experiments.design import Training
from relrl_logic.experiments.folder import Task
from relrl_logic.experiments.report.episodes import Replay, replay
from relrl_logic.experiments.report.models import Model, described_model
from relrl_logic.logic.query import Path
from relrl_logic.model.world_model import WorldModel
from relrl_logic.trees.drawing import Branch, Outline, outline


class Exhibit(NamedTuple):
    diagnosis: str | None
    rules: list[str] | None
    """None where `trees` choose."""
    trees: list[Outline]
    marks: dict[Path | int | None, int]
    """A number for each rule or leaf that fires in the episode, for the page to light it up."""
    program: str
    model: Model | None
    replay: Replay


def exhibit(task: Task, training: Training) -> Exhibit:
    agent = load(task.agent_path, trust=True)
    world = build_world(training.world_until(training.points[-1]), task.places)
    played = replay(agent, world, training.method)
    rules, (trees, label) = agent.decision_list(), agent.trees()
    fired = dict.fromkeys(move.choice.fired for move in played.moves)
    model = getattr(agent, "model", None)
    return Exhibit(
        diagnosis=agent.diagnosis(),
        rules=rules,
        trees=[outline(tree, label) for tree in trees] if rules is None else [],
        marks={each: number for number, each in enumerate(fired)},
        program=agent.to_prolog(values=False),
        model=described_model(model) if isinstance(model, WorldModel) else None,
        replay=played,
    )


def cases(branch: Branch) -> Iterator[tuple[str, str, Branch]]:
    """A node and its no-branches as if, else if and else, so that a tree is shallow on a page."""
    word = "if"
    while branch.children:
        yield word, branch.text, branch.children[0]
        word, branch = "else if", branch.children[1]
    yield "" if word == "if" else "else", "", branch
