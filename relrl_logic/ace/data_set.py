"""Reading NAME.s, NAME.kb and NAME.bg. Prolog translates them into a bias and states."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from relrl_logic.ace.settings import Setting
from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.files import StrPath, as_path, read_text
from relrl_logic.logic import engine, query
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Language
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.program import Program, Source
from relrl_logic.logic.query import HOLE, Head, Test
from relrl_logic.logic.table import Table
from relrl_logic.logic.terms import Term, atom_from_json, from_json, indicator, predicate_of, quote
from relrl_logic.logic.theory import Example, StoredState, Theory

_MOST_EXAMPLES = 10**9


@dataclass(frozen=True)
class DataSet:
    table: Table
    targets: list[Term]
    """The class or number of each of the table's examples."""
    roles: list[str]
    """What each argument of the predicted predicate is: "key", "value" or "other"."""
    form: str
    settings: list[Setting]
    """Those that describe neither the tests nor the target."""


class _KeyedLanguage(Language):
    def root(self, head: Head) -> Test | None:
        """The root's first literal only names the keys, which are the head's own variables."""
        root = super().root(replace(head, types=()))
        if root is None:
            return None
        return replace(root, literals=root.literals[1:], binds=root.binds[len(head.types) :])


def read_data_set(path: StrPath) -> DataSet:
    settings = as_path(path)
    (name, roles, key_types), clauses, models, options = _translated(settings)
    theory = Theory(Bias(_program(str(settings), clauses)))
    table = Table(_KeyedLanguage(theory), Head(name, tuple(key_types)))
    states = [theory.store(frozenset(map(atom_from_json, facts[1:]))) for *_, facts in models]
    targets = []
    wanted = [(HOLE, 0), (HOLE, 1)]
    found = solutions(
        theory,
        Head("model", ()),
        [Test((("ace_example", *wanted),))],
        wanted,
        [Example.of((state,), ("model",)) for state in states],
        _MOST_EXAMPLES,
    )
    for (model, place, _), state, examples in zip(models, states, found, strict=True):
        if not examples:
            where = f"{place}: the model {model}" if place else settings.with_suffix(".kb")
            raise RelRLError(f"{where} has no class or value for the target in {settings}")
        for (_, *keys), target in examples:
            table.add(Example.of((state,), (name, *keys)))
            targets.append(target)
    form = "models" if models[0][1] else "key"
    if form == "key" and not key_types:
        raise RelRLError(
            f"{settings}: the knowledge base has no begin(model(...)), so the target needs a key, "
            "as in predict(p(+key, -class))"
        )
    root = table.language.root(table.head)
    if root and not table.holds(query.Path(table.head), root, np.arange(len(targets))).any():
        raise RelRLError(f"{settings}: the root holds for no example")
    _warn_of_empty_predicates(settings, theory.bias, states)
    given = [
        Setting(f"{file}:{line}", text, *map(from_json, parts))
        for file, line, text, parts in options
    ]
    return DataSet(table, targets, roles, form, given)


def _warn_of_empty_predicates(settings: Path, bias: Bias, states: list[StoredState]) -> None:
    """A lost background file must not pass for a data set with nothing to learn."""
    present = {predicate_of(fact) for state in states for fact in state.facts}
    empty = [indicator(each.predicate) for each in bias.states if each.predicate not in present]
    if empty:
        message = f"{settings}: no fact or rule defines {', '.join(empty)}"
        warnings.warn(message, RelRLWarning, stacklevel=4)


def _translated(settings: Path) -> Any:
    if settings.suffix in (".kb", ".bg"):
        raise RelRLError(f"give the settings file, {settings.with_suffix('.s')}, not {settings}")
    sources = [Source(str(settings), read_text(settings))]
    background, base = settings.with_suffix(".bg"), settings.with_suffix(".kb")
    sources.append(Source(str(background), read_text(background) if background.exists() else ""))
    sources.append(Source(str(base), read_text(base)))
    if not sources[-1].text.strip():
        raise RelRLError(f"{base} is empty: it should hold the examples")
    first, second, third = (_including(source) for source in sources)
    # In ACE's settings, the colon of `rmode(5: +X < 3)` binds more loosely than the test.
    text = f":- op(990, xfy, :). {first} :- op(200, xfy, :). ace_part. {second} ace_part. {third}"
    main = Source("<data set>", text, {source.name: source.name for source in sources})
    engine.load_part("ace/translate")
    return Program([main, *sources], reads_files=True).load(
        "ace",
        lambda module, texts: (
            f"relrl_ace_translate:translate({module},{quote(str(settings))},{texts})"
        ),
    )[1]


def _including(source: Source) -> str:
    return f":- include({quote(source.name)})."


def _program(main: str, clauses: Iterable[tuple[str, int, str]]) -> Program:
    """Puts each clause on the line that it came from."""
    files: defaultdict[str, defaultdict[int, str]] = defaultdict(lambda: defaultdict(str))
    for file, line, text in clauses:
        files[file][line] += f"{text} . "
    sources = {
        file: Source(file, "\n".join(lines[number] for number in range(1, max(lines) + 1)))
        for file, lines in files.items()
    }
    first = sources.pop(main, Source(main, ""))
    first.text += " ".join(map(_including, sources.values()))
    first.includes = {file: file for file in sources}
    return Program([first, *sources.values()])
