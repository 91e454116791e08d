import time
from typing import Annotated

import typer

from relrl_logic.cli import options, running
from relrl_logic.cli.output import rules_of, say, say_json, say_prolog

_EPISODES = 200
_TEST_EPISODES = 100


def command(
    goal: Annotated[str, typer.Option(help="stack, unstack or on.")] = "on",
    blocks: Annotated[int, typer.Option(help="The size of the world to score on.")] = 50,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Learn a policy on 3 to 5 blocks, print it, and score it on 50."""
    from relrl_logic import Bias, FittedAgent
    from relrl_logic.logic.terms import indicator
    from relrl_logic.worlds import BlocksWorld

    bias = Bias.builtin("blocks")
    small, large = BlocksWorld((3, 4, 5), goal), BlocksWorld(blocks, goal)
    agent = FittedAgent(bias, seed=seed)
    began = time.perf_counter()
    running.train(agent, small, _EPISODES)
    seconds = time.perf_counter() - began
    program = agent.to_prolog(values=False)
    background = [indicator(predicate) for predicate in bias.background]
    if not as_json:
        say(f"Trained on 3 to 5 blocks, goal {goal}, in {seconds:.1f} seconds.")
        say(f"Background predicates: {', '.join(background)}\n")
        say_prolog(rules_of(program))
    result = running.score(agent, large, _TEST_EPISODES, seed)
    if as_json:
        say_json(
            {"program": program, "background": background, "seconds": seconds}
            | running.as_json(result)
        )
    else:
        say(f"\nOn {blocks} blocks:\n{result}")
