import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relrl_logic import checks
from relrl_logic.agents.registry import AGENTS, agent_class, load
from relrl_logic.cli import options, running
from relrl_logic.cli.keeping import Keeper
from relrl_logic.cli.output import complain, inform, rules_of, say_json, say_prolog, show_progress
from relrl_logic.errors import RelRLError
from relrl_logic.interrupts import stop_requests, uninterrupted

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent

_EPISODES = 200
_EPISODES_WITH_TASKS = 1000


def command(
    world: Annotated[
        str | None,
        typer.Argument(
            metavar="WORLD", help=f"{options.WORLD_HELP} Or a .jsonl log, as with --log."
        ),
    ] = None,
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
    logs: Annotated[
        list[Path] | None,
        typer.Option("--log", metavar="FILE", help="JSON Lines of transitions to learn from."),
    ] = None,
    demonstrations: Annotated[
        list[Path] | None,
        typer.Option("--imitate", metavar="FILE", help="JSON Lines of choices to imitate."),
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="FILE.pl", help="Rules that come first, and are never changed."),
    ] = None,
    validate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE|PATH",
            help="A larger world to try each policy in: other parameters, problems or a .pl world.",
        ),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(
            help=f"How many. Default: {_EPISODES}; {_EPISODES_WITH_TASKS} for PDDL and RDDL."
        ),
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Train for steps instead of episodes.")] = None,
    max_steps: options.MaxSteps = None,
    seed: Annotated[int | None, typer.Option(help="The agent's seed. Default: 0.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Where to save. Default: a new agent*.relrl.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="A saved agent to train further.")] = None,
    verbose: options.Verbose = 0,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Train an agent, save it, and print its policy and its score. Ctrl-C stops and saves."""
    show_progress(verbose)
    logs, demonstrations = logs or [], demonstrations or []
    if world and Path(world).suffix.lower() == ".jsonl":
        logs = [Path(world), *(problems or ()), *logs]
        world = None
    keeper = Keeper(out, resume)
    plan: dict[str, Any] = {"episodes": episodes, "steps": steps, "max_steps": max_steps}
    if world is None:
        _check_needs_no_world(logs + demonstrations, param=parameters, validate=validate, **plan)
        environment = None
    else:
        environment = options.world_of(world, problems, parameters)
        _complete(plan, environment)
        if validate:
            plan["validate"] = _larger_world(validate, world, problems, parameters)

    if resume is None:
        given = options.assignments(settings) | ({} if seed is None else {"seed": seed})
        learner = _new_agent(agent or "fitted", _bias(bias, world, environment), given, keep)
    elif bias or agent or settings or keep or seed is not None:
        raise RelRLError("--resume keeps the saved agent's bias, kind, options, rules and seed")
    else:
        learner = load(resume, trust=trust)
    if (logs or demonstrations or validate) and learner.kind != "fitted":
        raise RelRLError("--log, --imitate and --validate need the fitted agent")
    transitions, choices = _read(logs, demonstrations, learner)

    began, before = time.perf_counter(), learner.progress.steps
    with stop_requests() as stop:
        try:
            _learn(learner, transitions, choices, environment, plan, keeper)
        except (KeyboardInterrupt, Exception) as error:
            # When a terminal closes, the progress bar fails while the interrupt passes through it.
            if isinstance(error, KeyboardInterrupt) or stop.requested:
                with uninterrupted:
                    saved = keeper.finish(learner)
                complain(f"interrupted. Saved to {saved}; carry on with --resume", "warning")
                raise typer.Exit(stop.status) from None
            if learner.progress.steps > before:
                complain(f"training stopped early. Saved to {keeper.rescue(learner)}", "warning")
            raise
        with uninterrupted:
            saved = keeper.finish(learner)
    _report(learner, saved, time.perf_counter() - began, as_json)


def _check_needs_no_world(files: list[Path], **given: object) -> None:
    if not files:
        raise RelRLError("give a WORLD to train in, or a file to learn from: --log or --imitate")
    for name, value in given.items():
        if value not in (None, []):
            raise RelRLError(f"--{name.replace('_', '-')} needs a WORLD")


def _complete(plan: dict[str, Any], world: object) -> None:
    """Checks the amounts before any file is learned from, and fills in the usual one."""
    from relrl_logic.worlds.protocol import tasks_of

    for name, value in plan.items():
        if value is not None:
            checks.whole(name, value, 1 if name == "max_steps" else 0)
    if plan["episodes"] is None and plan["steps"] is None:
        plan["episodes"] = _EPISODES_WITH_TASKS if tasks_of(world) else _EPISODES
    elif None not in (plan["episodes"], plan["steps"]):
        raise RelRLError("give either --episodes or --steps")


def _larger_world(
    changes: list[str], name: str, problems: list[Path] | None, parameters: list[str] | None
) -> Any:
    """The training world, with whatever `--validate` names in place of its own."""
    paths = [Path(change) for change in changes if "=" not in change or Path(change).exists()]
    assigned = [change for change in changes if Path(change) not in paths]
    if paths and not problems:
        if len(paths) > 1:
            raise RelRLError("--validate takes one world")
        if str(paths[0]) != name:
            parameters = None
        name, paths = str(paths[0]), []
    try:
        return options.world_of(name, paths or problems, [*(parameters or ()), *assigned])
    except RelRLError as error:
        raise RelRLError(f"--validate: {error}") from None


def _bias(name: str | None, world: str | None, environment: Any) -> Any:
    from relrl_logic.features.bias import Bias
    from relrl_logic.logic.bias import builtin_names

    if name is not None:
        return options.bias_of(name)
    if world is None:
        raise RelRLError("without a WORLD to infer it from, give a bias with --bias")
    return Bias.builtin(world) if world in builtin_names() else Bias.infer(environment)


def _new_agent(kind: str, bias: Any, settings: dict[str, Any], keep: Path | None) -> "Agent":
    factory = agent_class(kind)
    if keep is not None:
        if kind != "fitted":
            raise RelRLError("--keep needs the fitted agent")
        settings["keep"] = options.policy_of(keep)
    checks.keywords(factory, settings)
    return factory(bias, **settings)


def _read(
    logs: list[Path], demonstrations: list[Path], agent: "Agent"
) -> tuple[list[Any], list[Any]]:
    from relrl_logic.data.jsonl import read_choices, read_log

    return (
        [step for path in logs for step in read_log(path, agent.bias)],
        [choice for path in demonstrations for choice in read_choices(path, agent.bias)],
    )


def _learn(
    agent: Any,
    transitions: list[Any],
    choices: list[Any],
    world: Any,
    plan: dict[str, Any],
    keeper: Keeper,
) -> None:
    if transitions:
        agent.fit(transitions)
    if choices:
        agent.imitate(choices)
    if world is not None:
        running.train(agent, world, after_episode=lambda: keeper.checkpoint(agent), **plan)


def _report(agent: "Agent", target: Path, seconds: float, as_json: bool) -> None:
    program, diagnosis, progress = agent.to_prolog(values=False), agent.diagnosis(), agent.progress
    scores = {name: getattr(agent, name, None) for name in ("score", "validation")}
    shortfall = getattr(agent, "shortfall", None)
    if as_json:
        say_json(
            {
                "saved": str(target),
                "episodes": progress.episodes,
                "steps": progress.steps,
                "cut_off": progress.cut_off,
                "seconds": seconds,
                "leaves": agent.leaf_count,
                **{name: score and asdict(score) for name, score in scores.items()},
                "shortfall": shortfall and shortfall._asdict(),
                "diagnosis": diagnosis,
                "program": program,
            }
        )
    else:
        say_prolog(rules_of(program) if sys.stdout.isatty() else program)
        inform(f"Trained in {seconds:.1f} seconds. Saved to {target}")
        if progress.cut_off:
            share = f"{progress.cut_off:,} of {progress.episodes:,} training episodes"
            inform(f"{share} were cut off by the step limit (--max-steps)")
        for name, score in scores.items():
            if score:
                inform(f"{name.capitalize()}: {score}")
        if shortfall:
            inform(str(shortfall))
    if diagnosis:
        complain(diagnosis, "warning")
