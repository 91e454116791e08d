import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relrl_logic import checks
from relrl_logic.agents.registry import AGENTS, agent_class, load
from relrl_logic.cli import options, running
from relrl_logic.cli.output import complain, say_json, say_prolog
from relrl_logic.errors import RelRLError

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent

_EPISODES = 200
_EPISODES_WITH_TASKS = 1000
_INTERRUPTED = 130


def command(
    world: options.WorldName,
    problems: options.Problems = None,
    parameters: options.Parameters = None,
    bias: Annotated[
        str | None,
        typer.Option(help="A bias file or a built-in name. Default: the world's own, or inferred."),
    ] = None,
    agent: Annotated[
        str | None, typer.Option(help=f"{', '.join(AGENTS)}. Default: fitted.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="An option of the agent, as in gamma=0.9."
        ),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help=f"Default: {_EPISODES}; {_EPISODES_WITH_TASKS} for PDDL.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Train for steps instead of episodes.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="Cut episodes off here.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Where to save. Default: a new agent*.relrl.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="A saved agent to train further.")] = None,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Train an agent, save it, and print its policy. Ctrl-C stops and saves."""
    from relrl_logic.worlds.protocol import tasks_of

    environment = options.world_of(world, problems, parameters)
    if resume is None:
        given = options.assignments(settings) | ({} if seed is None else {"seed": seed})
        learner = _new_agent(agent or "fitted", _bias(bias, world, environment), given)
    elif bias or agent or settings or seed is not None:
        raise RelRLError("--resume keeps the saved agent's bias, kind, options and seed")
    else:
        learner = load(resume, trust=trust)
    target = _writable(out or resume or _unused_name())
    limits = {} if max_steps is None else {"max_steps": max_steps}
    if episodes is None and steps is None:
        episodes = _EPISODES_WITH_TASKS if tasks_of(environment) else _EPISODES
    began, before = time.perf_counter(), learner.progress.steps
    try:
        running.train(learner, environment, episodes, steps, **limits)
    except KeyboardInterrupt:
        learner.save(target)
        complain(f"interrupted. Saved to {target}; carry on with --resume", "warning")
        raise typer.Exit(_INTERRUPTED) from None
    except RelRLError:
        # The work so far is kept, but not in place of an agent that is whole.
        if learner.progress.steps > before:
            rescue = _unused_name(target) if target.exists() else target
            learner.save(rescue)
            complain(f"training stopped early. Saved to {rescue}", "warning")
        raise
    learner.save(target)
    _report(learner, target, time.perf_counter() - began, as_json)


def _bias(name: str | None, world: str, environment: Any) -> Any:
    from relrl_logic.features.bias import Bias
    from relrl_logic.logic.bias import builtin_names

    if name is not None:
        return options.bias_of(name)
    return Bias.builtin(world) if world in builtin_names() else Bias.infer(environment)


def _new_agent(kind: str, bias: Any, settings: dict[str, Any]) -> "Agent":
    factory = agent_class(kind)
    checks.keywords(factory, settings)
    return factory(bias, **settings)


def _unused_name(first: Path = Path("agent.relrl")) -> Path:
    path, number = first, 1
    while path.exists():
        number += 1
        path = first.with_stem(f"{first.stem}-{number}")
    return path


def _writable(path: Path) -> Path:
    """Finds out before the training, not after it."""
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise RelRLError(f"cannot write {path}: it must be a file in a writable folder")
    from relrl_logic.agents.saving import is_saved_agent

    if path.is_file() and path.stat().st_size and not is_saved_agent(path):
        raise RelRLError(f"{path} exists and is not a saved agent, so it is not overwritten")
    return path


def _report(agent: "Agent", target: Path, seconds: float, as_json: bool) -> None:
    program, diagnosis = agent.to_prolog(values=False), agent.diagnosis()
    if as_json:
        say_json(
            {
                "saved": str(target),
                "episodes": agent.progress.episodes,
                "steps": agent.progress.steps,
                "seconds": seconds,
                "leaves": agent.leaf_count,
                "diagnosis": diagnosis,
                "program": program,
            }
        )
    else:
        say_prolog(program)
        typer.echo(f"Trained in {seconds:.1f} seconds. Saved to {target}", err=True)
    if diagnosis:
        complain(f"nothing was learned: {diagnosis}", "warning")
