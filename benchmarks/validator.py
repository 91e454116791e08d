"""Checks a plan with the Unified Planning library, which shares no code with PDDLWorld.

python benchmarks/validator.py DOMAIN PROBLEM PLAN
"""

import sys
from os import PathLike
from pathlib import Path

from unified_planning.engines.plan_validator import SequentialPlanValidator
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader


def objection(domain: str | PathLike[str], problem: str | PathLike[str], plan: str) -> str | None:
    """Why the plan, one action a line, does not solve the problem; None if it does."""
    reader = PDDLReader()
    task = reader.parse_problem(str(domain), str(problem))
    try:
        steps = reader.parse_plan_string(task, plan)
    except (UPException, AssertionError) as error:
        return f"the plan has a step that is no action of this problem: {error}"
    result = SequentialPlanValidator().validate(task, steps)
    return None if result else " ".join(entry.message for entry in result.log_messages)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    fault = objection(sys.argv[1], sys.argv[2], Path(sys.argv[3]).read_text(encoding="utf-8-sig"))
    print(fault or "The plan is valid.")
    sys.exit(fault is not None)
