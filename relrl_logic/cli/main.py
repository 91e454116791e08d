"""The entry point."""

import io
import pkgutil
import sys
import warnings
from importlib import import_module

import typer

from relrl_logic.cli import commands
from relrl_logic.cli.output import complain
from relrl_logic.errors import RelRLError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Relational reinforcement learning: from reward to a Prolog program.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: complain(str(message), "warning")
    # Exported programs declare UTF-8, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_app()(prog_name="relrl")
    except RelRLError as error:
        complain(str(error))
        sys.exit(1)
