"""Results go to standard output; progress and complaints go to standard error."""

import json
import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def say(text: str = "") -> None:
    print(text)


def say_prolog(text: str) -> None:
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.syntax import Syntax

        code = Syntax(text, "prolog", theme="ansi_dark").highlight(text.rstrip())
        Console(soft_wrap=True).print(code, end="")
    else:
        say(text.rstrip())


def rules_of(program: str) -> str:
    """For reading: without the closing part, which only passes a list of facts to the rules."""
    return program.partition("%!  best_action(+Facts,")[0]


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def say_json(value: Any) -> None:
    say(json.dumps(_finite(value), indent=2))


def inform(message: str) -> None:
    # Standard error is looked up each time, since a progress bar stands in for it.
    print(message, file=sys.stderr, flush=True)


class _Informer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        inform(f"{record.relativeCreated / 1000:7.1f} s  {record.getMessage()}")


def show_progress(verbosity: int) -> None:
    """Shows what the package logs."""
    if verbosity:
        logger = logging.getLogger("relrl_logic")
        logger.setLevel(logging.INFO if verbosity == 1 else logging.DEBUG)
        logger.addHandler(_Informer())


def complain(message: str, level: str = "error") -> None:
    from rich.console import Console
    from rich.text import Text

    label = (f"{level}: ", "bold red" if level == "error" else "bold yellow")
    Console(stderr=True, soft_wrap=True).print(Text.assemble(label, message))


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. There is no bar unless a person is watching."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(label, total=min(total, sys.maxsize))
        yield lambda amount: bar.advance(task, amount)
