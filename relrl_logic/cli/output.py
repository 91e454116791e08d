"""Results go to standard output; progress and complaints go to standard error."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.text import Text


def say(text: str = "") -> None:
    print(text)


def say_prolog(text: str) -> None:
    if sys.stdout.isatty():
        from rich.syntax import Syntax

        code = Syntax(text, "prolog", theme="ansi_dark").highlight(text.rstrip())
        Console(soft_wrap=True).print(code, end="")
    else:
        say(text.rstrip())


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def say_json(value: Any) -> None:
    say(json.dumps(_finite(value), indent=2))


def complain(message: str, level: str = "error") -> None:
    label = (f"{level}: ", "bold red" if level == "error" else "bold yellow")
    Console(stderr=True, soft_wrap=True).print(Text.assemble(label, message))


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. There is no bar unless a person is watching."""
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    hidden = not sys.stderr.isatty()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)
