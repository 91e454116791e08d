"""Solves a domain's test problems within limits, checks the plans, and compares their lengths."""

import json
import statistics
import tempfile
from pathlib import Path

import ipc_attempts
import validator_strips


def coverage(agent, run, every=1, first=None, seconds=30, megabytes=2000, lama_seconds=None):
    """Attempts one test problem in `every`, in the order of their names, or the `first` of those.

    With `lama_seconds`, LAMA-first has that long for each of two of them.
    """
    folder = Path(run.parameters["problems"]).parent
    domain = folder / "domain.pddl"
    problems = sorted(folder.glob("test/*.pddl"))[every - 1 :: every][:first]
    if not problems:
        raise ValueError(f"{folder / 'test'} has fewer than {every} problems")
    known = json.loads((folder.parent / "reference-lengths.json").read_text(encoding="utf-8-sig"))
    references = {p: known.get(f"{folder.name}/test/{p.name}") for p in problems}
    with tempfile.TemporaryDirectory() as scratch:
        agent.save(saved := Path(scratch, "agent.relrl"))
        ours = _checked(saved, domain, problems, seconds, megabytes)
    ratios = [_length(a.plan) / references[p] for p, a in ours.items() if a.plan and references[p]]
    slowest = max(problems, key=lambda problem: ours[problem].seconds)
    solved = sum(attempt.failure is None for attempt in ours.values())
    yield {
        "rules": len(agent.rule_texts()),
        "problems": len(problems),
        "solved": solved,
        "coverage": solved / len(problems),
        "median_length": statistics.median(ratios) if ratios else None,
        "worst_length": max(ratios, default=None),
        "slowest_seconds": ours[slowest].seconds,
        "solve_memory_mb": max(attempt.megabytes for attempt in ours.values()),
    }
    yield {"problem": f"slowest: {slowest.stem}", "seconds": ours[slowest].seconds}
    for problem, attempt in ours.items():
        if attempt.failure:
            yield {"problem": f"{problem.stem}: {attempt.failure}", "unsolved": 1}
    if lama_seconds:
        yield from _beside_lama(domain, ours, lama_seconds, megabytes)


def _beside_lama(domain, ours, seconds, megabytes):
    if not ipc_attempts.fast_downward():
        yield {"why": "LAMA-first needs the package up-fast-downward", "lama_attempts": 0}
        return
    # By the size of the file, so that the sample owes nothing to how either solver does.
    by_size = sorted(ours, key=lambda problem: problem.stat().st_size)
    sample = list(dict.fromkeys(by_size[len(by_size) * thirds // 3] for thirds in (1, 2)))
    for problem, theirs in _checked(None, domain, sample, seconds, megabytes).items():
        for name, attempt in (("ours", ours[problem]), ("LAMA-first", theirs)):
            label = f"{problem.stem}, {name}" + (", unsolved" if attempt.failure else "")
            length = attempt.plan and _length(attempt.plan)
            yield {"problem": label, "seconds": attempt.seconds, "steps": length}


def _checked(agent, domain, problems, seconds, megabytes):
    found = {}
    attempts = ipc_attempts.attempts(agent, domain, problems, seconds, megabytes)
    for problem, attempt in zip(problems, attempts, strict=True):
        fault = attempt.plan and _objection(domain, problem, attempt.plan)
        found[problem] = (
            attempt._replace(plan=None, failure=f"INVALID: {fault}") if fault else attempt
        )
    return found


def _objection(domain, problem, plan):
    try:
        return validator_strips.objection(domain, problem, plan)
    except validator_strips.BeyondStrips:
        from validator import objection

        return objection(domain, problem, plan)


def _length(plan):
    return sum(line.startswith("(") for line in plan.splitlines())
