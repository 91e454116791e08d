"""The imports that import-linter cannot see: by name, and through the package's lazy names."""

import ast
import tomllib

import pytest
from support import ROOT

import relrl_logic

CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
LAYERS = next(each["layers"] for each in CONTRACTS["contracts"] if each["type"] == "layers")
ROWS = {name.strip(): row for row, layer in enumerate(LAYERS) for name in layer.split("|")}


def leading_text(node, module, imported):
    """What a module's name is known to begin with."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr([first, *_]) | ast.FormattedValue(first):
            return leading_text(first, module, imported)
        case ast.Name("__name__"):
            return module
        case ast.Attribute(ast.Name(name), "__name__") if name in imported:
            return imported[name]
    return "relrl_logic"


def hidden_imports(source, module):
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]) if name in (
                "import_module",
                "__import__",
                "lazy_attributes",
            ):
                yield leading_text(first, module, imported)
            case ast.ImportFrom("relrl_logic", names):
                for alias in names:
                    if alias.name in relrl_logic.__all__:
                        yield getattr(relrl_logic, alias.name).__module__
            case ast.Import(names):
                yield from (alias.name for alias in names if alias.name == "relrl_logic")


def upward(source, module):
    """The package itself counts as the top row, and its lone modules as the bottom one."""
    own = ".".join(module.split(".")[:2])
    found = []
    for target in hidden_imports(source, module):
        package = ".".join(target.split(".")[:2]).rstrip(".")
        if package.startswith("relrl_logic") and package != own:
            row = -1 if package == "relrl_logic" else ROWS.get(package, len(LAYERS))
            found += [target] * (row <= ROWS.get(own, len(LAYERS) - 1))
    return found


def test_no_hidden_import_goes_upward():
    found = {}
    for path in (ROOT / "relrl_logic").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        # The callers of lazy.py are checked in its place.
        if module not in ("relrl_logic", "relrl_logic.lazy"):
            found[module] = upward(path.read_text(encoding="utf-8"), module)
    assert {module: names for module, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        'import_module("relrl_logic")',
        'importlib.import_module(f"relrl_logic.agents.{kind}")',
        "__import__(name)",
        "def late():\n    from relrl_logic import FittedAgent",
        'import_module("relrl_logic.data.transitions")',
        "import relrl_logic",
    ],
)
def test_an_upward_or_sideways_import_is_seen(source):
    assert upward(source, "relrl_logic.trees.tree")
