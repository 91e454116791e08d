"""What a job has produced so far: a checkpoint until it is done, and then its result."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from relrl_logic import serial
from relrl_logic.agents.migrations import upgraded
from relrl_logic.agents.saving import VERSION
from relrl_logic.errors import RelRLError


class Reading(NamedTuple):
    point: int | None
    episodes: int | None
    steps: int | None
    test: str
    metric: str
    value: float
    timing: bool


@dataclass
class Record:
    readings: list[Reading] = field(default_factory=list)
    points_done: int = 0
    log: list[tuple[int, float, bool]] = field(default_factory=list)
    """The steps, return and termination of each training episode."""
    logged_at_last_point: int = 0
    seconds: float = 0.0
    peak_memory_mb: float = 0.0
    agent: Any = None
    agent_version: int = VERSION
    """Of the format of `agent`."""
    background: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    done: bool = False

    def to_text(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    @classmethod
    def from_text(cls, text: str) -> "Record":
        saved = {"agent_version": 1} | json.loads(text)
        if missing := {part.name for part in fields(cls)} - saved.keys():
            raise ValueError(f"it has no {min(missing)}")
        record: Record = serial.load(cls, {"content": saved})
        if record.agent_version > VERSION:
            raise RelRLError("a newer release of relrl-logic wrote it: upgrade to carry on")
        if record.agent is not None:
            record.agent = upgraded(record.agent, record.agent_version)
        record.agent_version = VERSION
        return record


Keep = Callable[[Record], None]
"""Stores a checkpoint."""


def named_numbers(source: str, given: object) -> tuple[str, dict[str, float]]:
    """Splits a row from a user's function into its text, which labels it, and its numbers."""
    if not isinstance(given, Mapping):
        raise RelRLError(f"{source} must give a dict of named numbers, or several, not {given!r}")
    words, numbers = [], {}
    for name, value in given.items():
        if isinstance(value, str):
            words.append(value)
        elif isinstance(value, Real | np.bool_):
            numbers[str(name)] = float(value)
        elif value is not None:
            raise RelRLError(f"{source} gave {name} = {value!r}, which is not a number or text")
    return " ".join(words), numbers
