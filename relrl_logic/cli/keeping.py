"""Where `relrl train` saves, so that neither the training nor any other file is lost.

Checkpoints come at the ends of episodes: after a second, and then less often, down to every 15
seconds. While the chosen file holds another agent, they go beside it.
"""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from relrl_logic.cli.output import complain, inform
from relrl_logic.errors import RelRLError
from relrl_logic.files import read_text, write_atomically

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent

_FIRST_SECONDS = 1.0
_USUAL_SECONDS = 15.0
# A large agent is saved less often, so that saving takes a twentieth of the time at most.
_WORK_PER_SAVE = 20


def check_folder(path: Path) -> None:
    """Finds out before the work, not after it."""
    folder = path.resolve().parent
    if (path.exists() and not path.is_file()) or not (
        folder.is_dir() and os.access(folder, os.W_OK)
    ):
        raise RelRLError(f"cannot write {path}: it must be a file in a writable folder")


def has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _may_replace(path: Path) -> bool:
    from relrl_logic.agents.saving import is_saved_agent

    return not has_content(path) or is_saved_agent(path)


def _unused_name(first: Path) -> Path:
    path, number = first, 1
    while os.path.lexists(path):
        number += 1
        path = first.with_stem(f"{first.stem}-{number}")
    return path


class Keeper:
    """Saves an agent in training. Unfinished work never replaces another agent."""

    def __init__(self, out: Path | None, resumed: Path | None) -> None:
        self._target = out or resumed
        check_folder(self._target or Path("agent.relrl"))
        if self._target and not _may_replace(self._target):
            raise RelRLError(
                f"{self._target} exists and is not a saved agent, so it is not overwritten"
            )
        target = self._target
        in_place = resumed and target and target.resolve() == resumed.resolve()
        self._original = read_text(resumed) if resumed and in_place else None
        """The agent that is being trained further, if its file is to take the checkpoints."""
        self._draft: Path | None = None
        self._interval = _FIRST_SECONDS
        self._saved_at = time.monotonic()

    def checkpoint(self, agent: "Agent") -> None:
        """Saves, if it is time to."""
        began = time.monotonic()
        if began - self._saved_at >= self._interval:
            is_first = self._draft is None
            try:
                path = self._save_draft(agent)
            except RelRLError as error:
                # The disk may have room again by the end.
                complain(f"no checkpoint: {error}", "warning")
            else:
                if is_first:
                    inform(f"Keeping a checkpoint in {path}")
            self._saved_at = time.monotonic()
            usual = min(2 * self._interval, _USUAL_SECONDS)
            self._interval = max(usual, _WORK_PER_SAVE * (self._saved_at - began))

    def rescue(self, agent: "Agent") -> Path:
        """Saves after an error. The training was perhaps not what was meant, so it goes aside."""
        if self._target is None or self._original is None:
            return self._save_draft(agent)
        self._draft = _unused_name(self._target)
        saved = self._save_draft(agent)
        write_atomically(self._target, self._original)
        return saved

    def finish(self, agent: "Agent") -> Path:
        target = self._target
        if target is None or not _may_replace(target):
            return self._save_draft(agent)
        agent.save(target)
        if self._draft and self._draft != target:
            self._draft.unlink(missing_ok=True)
        return target

    def _save_draft(self, agent: "Agent") -> Path:
        # Named as late as can be, so that runs side by side take different names.
        self._draft = self._draft or self._draft_name()
        if not _may_replace(self._draft):
            self._draft = _unused_name(self._draft)
        agent.save(self._draft)
        return self._draft

    def _draft_name(self) -> Path:
        target = self._target
        if target and (self._original is not None or not has_content(target)):
            return target
        return _unused_name(target or Path("agent.relrl"))
