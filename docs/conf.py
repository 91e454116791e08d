"""The manual as a site: `make docs`. Its pages are written to be read in the repository too."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from sphinx.application import Sphinx
from sphinx.ext.napoleon import Config, GoogleDocstring

from relrl_logic.agents.base import Agent
from relrl_logic.cli.main import build_app

project = html_title = "relrl-logic"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = html_show_sourcelink = add_module_names = False
default_role = "literal"
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "exclude-members": "to_json, from_json, metadata"}
autodoc_inherit_docstrings = False
toc_object_entries_show_parents = "hide"
# Pygments does not know the operators of the bias language, and colours the rest.
suppress_warnings = ["misc.highlighting_failure"]

ROOT = Path(__file__).parents[1]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}

# Public to the rest of the package, but of no use to its users.
INTERNAL = {"to_json", "from_json", "clause_texts", "compatible", "within", "footnotes", "remarks"}


def filled(app: Sphinx, page: str, source: list[str]) -> None:
    """Brings in the pages from outside docs/, and the parts that are made from the code."""
    text = re.sub(r"<!-- text of (\S+) -->", lambda found: _outside(found[1]), source[0])
    for name, inside in OUTSIDE.items():
        text = text.replace(f"../{name}", inside)
    text = re.sub(r"<!-- names of (\S+) -->", lambda found: _package(found[1]), text)
    text = re.sub(r"<!-- api (\S+) -->", lambda found: _entry(found[1]), text)
    text = re.sub(r"(?m)^### \[(\S+)\.py\]\(\S+\)$", lambda found: _module(found[1]), text)
    source[0] = text.replace("<!-- options of each command -->", "\n".join(_commands()))


def _outside(name: str) -> str:
    text = (ROOT / name).read_text(encoding="utf-8")
    return re.sub(r"\]\((?!https?:|#)", "](../", text).replace("](../docs/", "](")


def _package(name: str) -> str:
    package = import_module(name)
    public = sorted(getattr(package, "_HOMES", package.__all__))
    return "\n\n".join(_entry(f"{name}.{each}") for each in public)


def _entry(path: str) -> str:
    module, _, name = path.rpartition(".")
    found = getattr(import_module(module), name)
    directive = f".. auto{'class' if isinstance(found, type) else 'function'}:: {path}"
    # A private base, or one of the same name, has no entry of its own.
    bases = [base.__name__ for base in getattr(found, "__bases__", ())]
    if any(base.startswith("_") or base == name for base in bases):
        directive += "\n   :inherited-members:"
    elif isinstance(found, type) and issubclass(found, Agent) and found is not Agent:
        directive += "\n   :inherited-members: Agent"
    return f"```{{eval-rst}}\n{directive}\n```"


def _module(path: str) -> str:
    """In the repository the heading links to the module. On the site its docstring follows."""
    module = import_module(f"relrl_logic.{path.replace('/', '.')}")
    return f"### {path}.py\n\n{inspect.getdoc(module)}"


def _commands() -> Iterator[str]:
    group: Any = typer.main.get_command(build_app())
    for name, command in group.commands.items():
        yield f"### relrl {name}\n\n{command.help}\n\n| argument | meaning |\n| --- | --- |"
        for each in command.params:
            if not getattr(each, "hidden", False):
                is_option = each.param_type_name == "option"
                names = [*each.opts, *each.secondary_opts] if is_option else [each.name.upper()]
                is_given = each.default is not None and not isinstance(each.default, bool)
                default = f" Default: {each.default}." if is_given else ""
                yield f"| `{'`, `'.join(names)}` | {each.help or ''}{default} |"
        yield ""


def converted(app: Sphinx, kind: str, *details: Any) -> None:
    """Napoleon as an extension would take the words before an attribute's colon for its type."""
    lines = details[-1]
    if kind in ("class", "function", "method"):
        lines[:] = GoogleDocstring(lines, Config(napoleon_use_ivar=True)).lines()


def is_left_out(app: Sphinx, kind: str, name: str, member: Any, skip: bool, _: Any) -> bool:
    """Without a docstring only methods are listed, and none that just fill in a protocol."""
    if name in INTERNAL:
        return True
    text, home = getattr(member, "__doc__", None) or "", getattr(member, "__module__", None) or ""
    if text or not (inspect.isroutine(member) or isinstance(member, property)):
        return skip or text.startswith("Alias for field")
    return name.startswith("_") or home.startswith(("relrl_logic.agents", "relrl_logic.worlds"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", filled)
    app.connect("autodoc-process-docstring", converted)
    app.connect("autodoc-skip-member", is_left_out)
