"""What the labels of a report stand for."""

import json
from collections.abc import Iterable

from relrl_logic.experiments.building import bias_name
from relrl_logic.experiments.design import Measure, Part, Spec, Test, Training
from relrl_logic.experiments.metrics import direction, meaning, words
from relrl_logic.experiments.summary import Line

_AGENTS = {
    "fitted": "FittedAgent, which learns a list of rules",
    "tg": "TGAgent, Q-learning on an incremental relational tree",
    "lookahead": "LookaheadAgent, which learns a model of the world and searches it",
    "utree": "UTreeAgent, which grows a tree over the present and the past",
}
_BETTER = {1: " More is better.", -1: " Less is better.", 0: ""}

Glossary = dict[str, dict[str, str]]


def glossary(spec: Spec, grid: str, lines: Iterable[Line]) -> Glossary:
    """By the kind of label, and then by label."""
    trainings = spec.trainings(grid)
    probes = [j.work for j in spec.jobs if j.grid == grid and isinstance(j.work, Measure)]
    entries = {
        "Worlds": [(t.world.label, _called(t.world.name, t.world)) for t in trainings],
        "Agents": [(each.agent.label, _agent(each)) for each in trainings],
        "Probes": [(p.function.label, _called(p.function.name, p.function)) for p in probes],
        "Tests": [(test.world.label, _test(test, t)) for t in trainings for test in t.tests],
        "Measures": [(words(x.metric, spec), _metric(spec, trainings, x.metric)) for x in lines],
    }
    return {kind: _merged(pairs) for kind, pairs in entries.items() if pairs}


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A label may stand for something a little different in each world."""
    texts: dict[str, list[str]] = {}
    for label, text in dict.fromkeys(pairs):
        texts.setdefault(label, []).append(text)
    return {label: " Or: ".join(each) for label, each in texts.items()}


def _called(name: str, part: Part) -> str:
    given = [
        f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}"
        for key, value in part.arguments.items()
    ]
    return f"{name}, with {', '.join(given)}." if given else f"{name}."


def _agent(training: Training) -> str:
    bias = bias_name(training)
    given = {"infer": "Its bias is inferred. ", "none": ""}.get(bias, f"Its bias is {bias}. ")
    kind = _called(_AGENTS.get(training.agent.name, training.agent.name), training.agent)
    return f"{kind} {given}It may train for {training.points[-1]:,} {training.unit}."


def _test(test: Test, training: Training) -> str:
    verb = (
        "Searching its model" if (test.method or training.method) == "plan" else "Acting greedily"
    )
    limit = f" of {test.max_steps:,} steps at most" if test.max_steps else ""
    where = _called(test.world.name or "the training world", test.world)
    return f"{verb} for {test.episodes:,} episodes{limit} in {where}"


def _metric(spec: Spec, trainings: list[Training], metric: str) -> str:
    text = meaning(metric) or "From a function that the spec names."
    for milestone in (each for training in trainings for each in training.milestones):
        if metric.rpartition("_")[0] == milestone.name and words(metric, spec) != words(metric):
            bounds = (("least", milestone.bounds.at_least), ("most", milestone.bounds.at_most))
            aim = " and ".join(f"at {end} {n:g}" for end, n in bounds if n is not None)
            where = f" in the test {milestone.test}" if milestone.test else ""
            text = f"The milestone is the first measurement with {milestone.metric} {aim}{where}."
    return f"{metric} in the CSV files. {text}{_BETTER[direction(spec, metric)]}"
