"""Text that shows where a policy goes wrong."""

import textwrap
from collections.abc import Sequence
from typing import Any

from relrl_logic.evaluation.results import Evaluation, columns
from relrl_logic.evaluation.runs import Run
from relrl_logic.evaluation.walking import names_its_rules, reset_actor
from relrl_logic.logic.terms import State, show
from relrl_logic.worlds.protocol import World, as_actions, begin, checked_step
from relrl_logic.worlds.rendering import facts_text

_MOST_STEPS = 40
_MOST_LINES = 8


def worst_run(result: Evaluation) -> Run | None:
    """The shortest failure; or, in a world that has no goal, the run with the lowest return."""
    if result.success_rate is not None:
        return next(iter(result.failures), None)
    if len(set(result.samples["mean_return"])) == 1 and result.outcomes.keys() == {"ended"}:
        return None
    run = min(result.runs, key=lambda run: (run.total_reward, len(run.decisions)))
    # In a task without end, to be cut off is no news unless the policy was stuck.
    return run if _is_stuck(run) or not result.continuing else None


def _is_stuck(run: Run) -> bool:
    """Whether most of it repeats a lap. Under chance, a state may recur only by the way."""
    return run.loop_start is not None and 2 * len(run.decisions) <= run.steps


def report(agent: Any, world: World, result: Evaluation, *, method: str = "act") -> str:
    """How often each rule fired, and the worst episode. It is empty if there is neither."""
    parts = []
    if result.rule_texts is not None:
        parts.append(firings_text(result))
    if run := worst_run(result):
        judged = result.success_rate is not None
        title = "The shortest failing episode" if judged else "The episode with the lowest return"
        parts.append(f"{title}: {trace(agent, world, run, method=method)}")
    return "\n\n".join(parts)


def firings_text(result: Evaluation) -> str:
    firings = result.firings
    blocks = [
        f"% {_rule_name(rule)}: fired {_times(firings[rule])}\n{text.rstrip()}"
        for rule, text in enumerate(result.rule_texts or ())
    ]
    return "\n".join([*blocks, f"% {_rule_name(None)}: fired {_times(firings[None])}"])


def trace(agent: Any, world: World, run: Run, *, method: str = "act") -> str:
    """An episode step by step, with the rule behind each. Its actions are played again."""
    explains = method == "act" and not names_its_rules(agent) and hasattr(agent, "explain")
    shown = _shown_steps(run)
    reset_actor(agent)
    start, info = begin(world, run.seed, run.task)
    state = start
    task = f", task {info['task']}" if "task" in info else ""
    lines = [f"seed {run.seed}{task}", "It starts in", _facts(state)]
    rows: list[Sequence[str]] = []
    clauses: dict[str, int] = {}
    for number, (action, rule) in enumerate(run.decisions):
        actions = as_actions(world.actions())
        if action not in actions:
            return f"{lines[0]}, which cannot be played again: the world does not follow its seed"
        reason = _rule_name(rule) if method == "act" and names_its_rules(agent) else ""
        if explains:
            if number in shown:
                clause = agent.explain(state, actions).clause
                reason = f"clause {clauses.setdefault(clause, len(clauses) + 1)}"
            agent.act(state, actions)  # keeps its memory in step
        state, reward, *_ = checked_step(world, action)
        if number in shown:
            note = "<- the loop starts here" if number == run.loop_start else ""
            paid = f"reward {reward:g}" if reward else ""
            rows.append((f"  {number + 1}", show(action), reason, paid, note))
        elif number - 1 in shown:
            rows.append(("  ...",))
    lines += [columns(rows)] if rows else []
    lines += [_ending(run), _facts(state, start)]
    lines += [f"% clause {number}\n{clause.rstrip()}" for clause, number in clauses.items()]
    return "\n".join(lines)


def _shown_steps(run: Run) -> set[int]:
    """Of a long episode: its start, the way into its loop, and its end."""
    count = len(run.decisions)
    if count <= _MOST_STEPS:
        return set(range(count))
    part = _MOST_STEPS // 4
    loop = () if run.loop_start is None else range(run.loop_start - part, run.loop_start + part)
    return {*range(part), *loop, *range(count - part, count)}


def _ending(run: Run) -> str:
    if run.loop_start is not None:
        return f"It loops: it is back where it was before step {run.loop_start + 1}, in"
    if not run.terminated:
        whose = "max_steps" if run.cut_off else "the world's own limit"
        return f"It is cut off by {whose} after {run.steps:,} steps, in"
    if not run.steps:
        return "No action is on offer in"
    return "It ends in failure, in" if run.outcome == "failure" else "It ends in"


def _facts(state: State, start: State | None = None) -> str:
    """Of a large state: some of each predicate, and none that is as it was at the `start`."""
    lines = facts_text(state).splitlines() or ["(no facts)"]
    if len(lines) > _MOST_LINES:
        names = {atom[0] for atom in (state if start is None else state ^ start)}
        lines = []
        for name in sorted(names):
            own = facts_text(atom for atom in state if atom[0] == name).splitlines() or [
                f"(no {name})"
            ]
            lines += own[:_MOST_LINES] + ["    ..."] * (len(own) > _MOST_LINES)
        if start is not None:
            lines.append("(the rest is as at the start)")
    return textwrap.indent("\n".join(lines), "    ")


def _rule_name(rule: int | None) -> str:
    return "last resort" if rule is None else f"rule {rule + 1}"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
