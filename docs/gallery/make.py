"""Trains a policy for each kind of world, and writes docs/gallery.md and the README's parts."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from relrl_logic import Bias, FittedAgent, LookaheadAgent, Policy, UTreeAgent, evaluate, solve
from relrl_logic import worlds as shipped
from relrl_logic.agents.base import Agent
from relrl_logic.logic.terms import indicator

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TEST_EPISODES = 100

INTRODUCTION = """\
# Gallery

A policy for each kind of world, learned from reward with seed 0 and the default options.
`make gallery` trains them again. [Results](results.md) has figures over many seeds.
"""


class Learned(NamedTuple):
    agent: Agent
    world: Any
    """The one that is pictured."""
    result: str


class Entry(NamedTuple):
    name: str
    title: str
    given: str
    learn: Callable[[], Learned]


def solved(agent: Agent, world: Any, where: str, episodes: int = TEST_EPISODES) -> str:
    wins = evaluate(agent, world, episodes).outcomes.get("success", 0)
    return f"Succeeds in {wins} of {episodes} episodes {where}."


def optimal(agent: Agent, world: Any, where: str) -> str:
    wins = round((evaluate(agent, world, TEST_EPISODES).optimal_rate or 0) * TEST_EPISODES)
    return f"Optimal in {wins} of {TEST_EPISODES} episodes {where}."


def delivery() -> Learned:
    folder = EXAMPLES / "delivery"
    world = shipped.PDDLWorld(folder / "domain.pddl", folder / "train")
    agent = FittedAgent(Bias.infer(world)).learn(world, episodes=1000)
    problem = folder / "test" / "country.pddl"
    plan = solve(agent, folder / "domain.pddl", problem, skip_visited=False)
    outcome = f"Takes {len(plan.actions)} steps, without search, to" if plan.solved else "Fails to"
    return Learned(agent, world, f"{outcome} deliver 100 parcels among 100 places.")


def blocks() -> Learned:
    agent = FittedAgent(Bias.builtin("blocks")).learn(shipped.BlocksWorld((3, 4, 5)), episodes=200)
    result = optimal(agent, shipped.BlocksWorld(50), "on 50 blocks")
    return Learned(agent, shipped.BlocksWorld(7), result)


def parcels() -> Learned:
    rules = EXAMPLES / "parcels" / "world.pl"
    small = shipped.PrologWorld(rules, places=6, robots=2, parcels=3)
    large = shipped.PrologWorld(rules, places=60, robots=20, parcels=30)
    agent = FittedAgent(Bias.infer(small)).learn(small, episodes=200)
    return Learned(agent, small, solved(agent, large, "of a world ten times as large", episodes=10))


def taxi() -> Learned:
    world = shipped.Taxi()
    agent = FittedAgent(Bias.builtin("taxi")).learn(world, episodes=300)
    return Learned(agent, world, solved(agent, world, "on that map"))


def doorkey() -> Learned:
    agent = FittedAgent(Bias.builtin("doorkey")).learn(shipped.DoorKey((5, 6)), episodes=300)
    return Learned(agent, shipped.DoorKey(7), solved(agent, shipped.DoorKey(16), "on 16 by 16"))


def logistics() -> Learned:
    world = shipped.Logistics()
    agent = LookaheadAgent(Bias.builtin("logistics")).learn(world, episodes=30)
    return Learned(agent, world, solved(agent, world, "of that size"))


def tmaze() -> Learned:
    world = shipped.TMaze(length=4)
    agent = UTreeAgent(Bias.builtin("tmaze")).learn(world, steps=2000)
    return Learned(agent, world, solved(agent, world, "of that maze"))


def tsumego() -> Learned:
    agent = FittedAgent(Bias.builtin("tsumego"))
    agent.learn(shipped.TsumeGo(points=(5, 6, 7)), episodes=500)
    unseen = shipped.TsumeGo(points=(5, 6, 7), split="test")
    return Learned(agent, unseen, solved(agent, unseen, "on new shapes"))


def greenhouse() -> Learned:
    folder = EXAMPLES / "rddl"
    small = shipped.RDDLWorld(folder / "domain.rddl", folder / "small.rddl")
    large = shipped.RDDLWorld(folder / "domain.rddl", folder / "large.rddl")
    agent = FittedAgent(Bias.infer(small)).learn(small, episodes=200)
    chance = Policy.from_text("best_action(Actions, Action) :- random_member(Action, Actions).")
    ours, theirs = (evaluate(each, large, episodes=20).mean_return for each in (agent, chance))
    return Learned(agent, small, f"Earns {ours:.0f} with 12 plants, and random play {theirs:.0f}.")


ENTRIES = [
    Entry(
        "blocks", "Blocks", "3 to 5 blocks, and a written bias with `above/2` and heights", blocks
    ),
    Entry("taxi", "Gymnasium's Taxi", "a written bias of bearings and walls", taxi),
    Entry(
        "doorkey",
        "MiniGrid's DoorKey",
        "grids of 5 and 6 in full view, and a written bias of bearings",
        doorkey,
    ),
    Entry(
        "logistics",
        "Logistics, by a learned model",
        "two boxes, and a written bias that knows which are undelivered",
        logistics,
    ),
    Entry(
        "tmaze", "A maze that needs memory", "a written bias that may test any observation", tmaze
    ),
    Entry(
        "tsumego",
        "Life and death in Go",
        "5 to 7 open points, and a written bias of strings, liberties and eyes, with no search",
        tsumego,
    ),
    Entry(
        "delivery",
        "A PDDL domain",
        "three problems of up to 6 places to act in, and no bias; shortest routes are built in",
        delivery,
    ),
    Entry(
        "parcels",
        "A Prolog world with chance",
        "6 places and 3 parcels, and no bias; shortest routes are built in",
        parcels,
    ),
    Entry("greenhouse", "An RDDL domain", "four plants, and no bias", greenhouse),
]


def is_pictured(learned: Learned) -> bool:
    return hasattr(learned.world, "picture")


def section(entry: Entry, learned: Learned) -> str:
    agent, parts = learned.agent, [f"## {entry.title}"]
    if is_pictured(learned):
        parts.append(f"![A state of this world](gallery/{entry.name}.svg)")
    story = f"`{type(agent).__name__}`, {agent.progress.steps:,} steps."
    story += f" Given {entry.given}. {learned.result}"
    if "no bias" not in entry.given:
        names = ", ".join(f"`{indicator(each)}`" for each in sorted(agent.bias.background))
        story += f" Background predicates: {names or 'none'}."
    language = "text" if agent.decision_list() is None else "prolog"
    return "\n\n".join([*parts, story, f"```{language}\n{agent.draw()}\n```"])


def overview(learned: dict[Entry, Learned]) -> str:
    """A table of pictures, three across, each above its claim; then the worlds that have none."""

    def claim(entry: Entry) -> str:
        anchor = re.sub(r"[^\w -]", "", entry.title.lower()).replace(" ", "-")
        link = f"[{entry.title}](docs/gallery.md#{anchor})"
        return f"**{link}.** Given {entry.given}. {learned[entry].result}"

    entries = [entry for entry in learned if is_pictured(learned[entry])]
    rows = [["", "", ""], ["---"] * 3]
    for first in range(0, len(entries), 3):
        some = entries[first : first + 3]
        rows.append([f"![{each.title}](docs/gallery/{each.name}.svg)" for each in some])
        rows.append(list(map(claim, some)))
    others = [f"- {claim(entry)}" for entry in learned if entry not in entries]
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *others])


def headline(learned: Learned) -> str:
    clauses = [re.sub(r"(?m)^%.*\n", "", rule) for rule in learned.agent.decision_list() or ()]
    joined = [clause.replace(",\n    ", ", ") for clause in clauses]
    short = [
        new if len(new.splitlines()[-1]) < 80 else old
        for new, old in zip(joined, clauses, strict=True)
    ]
    return "\n".join(["```prolog", *short, "```"])


def with_part(text: str, name: str, content: str) -> str:
    start, end = f"<!-- make gallery: {name} -->\n", "\n<!-- end -->"
    before, _, rest = text.partition(start)
    return f"{before}{start}\n{content}\n{rest[rest.index(end) :]}"


def main() -> None:
    learned = {}
    for entry in ENTRIES:
        learned[entry] = entry.learn()
        if is_pictured(learned[entry]):
            learned[entry].world.reset(seed=2)
            picture = learned[entry].world.picture()
            Path(__file__).with_name(f"{entry.name}.svg").write_text(picture, "utf-8")
        print(f"{entry.title}: {learned[entry].result}")
    sections = [section(*pair) for pair in learned.items()]
    (ROOT / "docs" / "gallery.md").write_text(
        "\n".join([INTRODUCTION, "\n\n".join(sections), ""]), "utf-8"
    )
    first = next(each for entry, each in learned.items() if entry.learn is delivery)
    readme = (ROOT / "README.md").read_text("utf-8")
    readme = with_part(with_part(readme, "program", headline(first)), "pictures", overview(learned))
    (ROOT / "README.md").write_text(readme, "utf-8")


if __name__ == "__main__":
    main()
