from dataclasses import asdict
from typing import Annotated

import typer

from relrl_logic.cli import options
from relrl_logic.cli.output import complain, say, say_json
from relrl_logic.errors import RelRLError


def command(
    bias: Annotated[str, typer.Argument(help="A bias file, or a built-in name.")],
    as_json: options.AsJson = False,
) -> None:
    """List a bias's candidate tests, and flag its mistakes."""
    from relrl_logic.logic.lint import BiasReport, check_bias

    try:
        report = check_bias(options.bias_of(bias))
    except RelRLError as error:
        report = BiasReport({}, {}, str(error).splitlines())
    if as_json:
        say_json(asdict(report))
    else:
        for action, tests in report.candidates.items():
            below = f", below the root {report.root[action]}" if action in report.root else ""
            say(f"{action}{below}: {len(tests)} candidate tests")
            for test in tests:
                say(f"    {test}")
        for problem in report.problems:
            complain(problem)
    if report.problems:
        raise typer.Exit(1)
