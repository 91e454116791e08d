"""Builds pyRDDLGym's simulator for an instance, and explains its errors."""

import inspect
import re
import textwrap
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pyRDDLGym.core.compiler.model import RDDLLiftedModel
from pyRDDLGym.core.parser.domain import Domain
from pyRDDLGym.core.parser.instance import Instance
from pyRDDLGym.core.parser.nonfluents import NonFluents
from pyRDDLGym.core.parser.rddl import RDDL
from pyRDDLGym.core.simulator import RDDLSimulator

from relrl_logic.errors import RelRLError
from relrl_logic.worlds.rddl.loading import Source
from relrl_logic.worlds.rddl.settings import checked_settings, objects_of
from relrl_logic.worlds.rddl.syntax import Block, names_in, parts_of

_LONGEST_CAUSE = 400


def simulator_of(source: Source) -> Any:
    """Its `rddl.horizon` is None if the instance sets no number."""
    domain = _domain(source.domain)
    sections = {"discount": 1.0, **source.instance.sections}
    horizon = sections.get("horizon")
    if not horizon:
        raise source.instance.error("the instance needs a horizon of 1 or more")
    if sections.get("max_nondef_actions") == 0:
        raise source.instance.error("max-nondef-actions is 0, so there is nothing to choose")
    if not isinstance(horizon, int | str):
        domain.terminals.append(horizon)

    blocks = [block for block in (source.non_fluents, source.instance) if block]
    objects = objects_of(source.domain, blocks)
    fixed = [line for block in blocks for line in block.sections.get("init_non_fluent", ())]
    non_fluents = {
        "objects": [(kind, objects[kind]) for kind, values in domain.types if values == "object"],
        "init_non_fluent": checked_settings(fixed, "non-fluent", domain.pvariables, objects),
    }
    start = checked_settings(
        sections.get("init_state", ()), "state-fluent", domain.pvariables, objects
    )
    tree = {
        "domain": domain,
        "non_fluents": NonFluents(source.instance.name, non_fluents),
        "instance": Instance(source.instance.name, sections | {"horizon": 0, "init_state": start}),
    }
    with explained(source), warnings.catch_warnings(action="ignore"):
        model = RDDLLiftedModel(RDDL(tree))
        simulator = RDDLSimulator(model, keep_tensors=True, objects_as_strings=False)
        model.horizon = horizon if isinstance(horizon, int) else None
        _check_conditions(simulator, source.instance)
    return simulator


def _domain(block: Block) -> Any:
    for section in ("pvariables", "cpfs", "reward"):
        if section not in block.sections:
            raise block.error(f"the domain has no {section}")
    domain = Domain(block.name, [], block.sections)
    actions = [each for each in domain.pvariables if each.is_action_fluent()]
    if continuous := [each for each in actions if each.range == "real"]:
        raise RelRLError(
            f"{continuous[0].place}: continuous actions are not supported: "
            + ", ".join(each.name for each in continuous)
        )
    # pyRDDLGym reads the older state-action-constraints, and then ignores them.
    names = {each.name for each in actions}
    for constraint in domain.constraints:
        (domain.preconds if names & names_in(constraint) else domain.invariants).append(constraint)
    computed = {cpf.pvar[1][0] for cpf in domain.cpfs[1]}
    computed -= {each.name for each in domain.pvariables if each.is_state_fluent()}
    for condition in (*domain.preconds, *domain.invariants, *domain.terminals):
        for name in sorted(computed & names_in(condition)):
            raise RelRLError(
                f"{condition.place}: a condition cannot mention {name}, "
                "which has a value only once the step is taken"
            )
    return domain


def _check_conditions(simulator: Any, instance: Block) -> None:
    model = simulator.rddl
    for condition in (*model.preconditions, *model.invariants):
        if any(part.etype[0].startswith("random") for part in parts_of(condition)):
            raise RelRLError(f"{condition.place}: a constraint cannot draw at random")
        if np.asarray(simulator._sample(condition, simulator.init_values)).dtype != bool:
            raise RelRLError(f"{condition.place}: a constraint must be true or false, not a number")
    for condition in model.invariants:
        fixed = names_in(condition).isdisjoint(model.state_fluents)
        if fixed and not simulator._sample(condition, simulator.init_values):
            raise instance.error(f"the non-fluents break the constraint at {condition.place}")


@contextmanager
def explained(source: Source) -> Iterator[None]:
    """pyRDDLGym raises errors of many classes, and none says where the fault is."""
    try:
        # It works out both branches of an `if`, also the one that divides by zero.
        with np.errstate(all="ignore"):
            yield
    except RelRLError:
        raise
    except Exception as error:
        cause = str(error).partition("\n>>")[0] or type(error).__name__
        if isinstance(error, RecursionError):
            cause = "the expression nests too deeply"
        place = _expression_place(error) or _declaration_place(cause, source.domain)
        raise RelRLError(
            f"{place}: {textwrap.shorten(cause, _LONGEST_CAUSE)} "
            f"(with the instance at {source.instance.place})"
        ) from error


def _expression_place(error: Exception) -> str | None:
    """That of the innermost expression that pyRDDLGym was working on."""
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        for name in inspect.getargvalues(frame).args:
            if isinstance(place := getattr(frame.f_locals.get(name), "place", None), str):
                return place
    return None


def _declaration_place(cause: str, domain: Block) -> str:
    """pyRDDLGym's messages put names in angle brackets, and a cycle's in braces."""
    declared = domain.sections["pvariables"]
    places: dict[str, str] = {each.name + "'": each.place for each in declared}
    places |= {each.name: each.place for each in declared}
    places |= {cpf.pvar[1][0]: cpf.place for cpf in domain.sections["cpfs"][1]}
    named = re.findall(r"[<{]([\w'-]+)", cause)
    return next((places[name] for name in named if name in places), domain.place)
