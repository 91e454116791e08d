"""The settings that steer induction, with TILDE's defaults."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Term, show


class Setting(NamedTuple):
    """`value` is None unless the setting has one ground argument."""

    place: str
    text: str
    name: str
    value: Any = None


@dataclass(frozen=True)
class Settings:
    tilde_mode: str
    heuristic: str = "gainratio"
    minimal_cases: int = 2
    pruning: str = "c45"
    confidence_level: float = 0.25
    ftest: float = 0.05


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "tilde_mode": partial(checks.one_of, choices=("classify", "regression")),
    "minimal_cases": partial(checks.whole, least=1),
    "confidence_level": partial(checks.number, low=0, high=1, ends="()"),
    "ftest": partial(checks.number, low=0, high=1, ends="(]"),
}
_CHOICES = {"heuristic": ("gain", "gainratio"), "pruning": ("c45", "none")}
_ONLY_FOR = {
    "heuristic": "classify",
    "pruning": "classify",
    "confidence_level": "classify",
    "ftest": "regression",
}


# These steer ACE's output, its speed or its other learners, whatever their values.
_HARMLESS = frozenset(
    """talking use_packs resume load load_package execute output_options outfile write_predictions
    prune_rules granularity huge outerloop precompute query_batch_size max_query_batch_size
    random_seed minfreq warmr_maxdepth warmr_assoc warmr_assoc_output_options warmr_rules
    beam_size cv_sets cv_seed""".split()  # noqa: SIM905
)

# These would change the tree, unless they ask for what is done anyway.
_FIXED: dict[str, tuple[Any, ...]] = {
    "accuracy": (1,),
    "complexity_penalty": (1,),
    "default_preprocessing": ("off",),
    "discretization": ("none",),
    "exhaustive_lookahead": (0,),
    "expert_implicit_language": ("off",),
    "leave_out": ("false", "fail"),
    "multiscore": ("off",),
    "odbc": ("off",),
    "random_test_set": (0,),
    "random_validation_set": (0,),
    "sampling_strategy": ("none",),
}
_LANGUAGE = ("predict", "rmode", "lookahead", "max_lookahead", "root", "type", "typed_language")
_FIXED_FOR_REGRESSION: dict[str, tuple[Any, ...]] = {
    "heuristic": ("eucl",),
    "stopping_criterion": ("ftest",),
}


def read_settings(given: Sequence[Setting], targets: Sequence[Term]) -> Settings:
    """Of a setting that is repeated, the last counts. One that cannot be honoured is refused."""
    values: dict[str, Any] = {"tilde_mode": _likely_mode(targets)}
    others = []
    for setting in given:
        place, _, name, value = setting
        if name in _CHECKS and value is not None:
            try:
                values[name] = _CHECKS[name](name, value)
            except RelRLError as error:
                raise RelRLError(f"{place}: {error}") from None
        elif value in _CHOICES.get(name, ()):
            values[name] = value
        elif name not in _HARMLESS:
            others.append(setting)
    regression = values["tilde_mode"] == "regression"
    fixed = _FIXED | (_FIXED_FOR_REGRESSION if regression else {})
    for place, text, name, value in others:
        if name == "classes" and isinstance(value, tuple):
            unlisted = [] if regression else [each for each in targets if each not in value[1:]]
            if unlisted:
                raise RelRLError(f"{place}: {text} lacks the class {show(unlisted[0])}")
        elif value not in fixed.get(name, ()):
            raise RelRLError(f"{place}: {_refusal(text, name, _CHOICES | fixed)}")
    return Settings(**values)


def _likely_mode(targets: Sequence[Term]) -> str:
    numbers = all(isinstance(target, int | float) for target in targets)
    fractions = numbers and any(isinstance(target, float) and target % 1 for target in targets)
    return "regression" if fractions else "classify"


def _refusal(text: str, name: str, allowed: dict[str, tuple[Any, ...]]) -> str:
    if name in allowed:
        options = " or ".join(show((name, value)) for value in allowed[name])
        return f"{text} is not supported, and would change the tree: use {options}"
    if name in _CHECKS:
        return f"{text}: {name} takes one value"
    known = [*_CHECKS, *allowed, *sorted(_HARMLESS), *_LANGUAGE]
    close = [other for other in difflib.get_close_matches(name, known, 1, 0.8) if other != name]
    advice = f"did you mean {close[0]}?" if close else "remove it, or move a fact to the .bg file"
    return f"{text} is not supported, and may change the tree: {advice}"


def ignored(given: Iterable[Setting], used: Settings, form: str) -> list[str]:
    """The settings that make no difference, each once."""
    obeyed = {
        name: value
        for name, value in vars(used).items()
        if _ONLY_FOR.get(name, used.tilde_mode) == used.tilde_mode
    } | {"load": form}
    texts = [s.text for s in given if s.name not in obeyed or obeyed[s.name] != s.value]
    return list(dict.fromkeys(texts))
