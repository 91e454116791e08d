"""What a bias allows, and which of its modes are in vain."""

from dataclasses import dataclass

from relrl_logic.logic import engine
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.language import Candidates, Language
from relrl_logic.logic.query import HOLE, Head, Path, Test
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import write_head, write_tests


@dataclass(frozen=True)
class BiasReport:
    candidates: dict[str, list[str]]
    """For each action, the tests at the top of its tree, below the root."""
    root: dict[str, str]
    problems: list[str]


def check_bias(bias: Bias) -> BiasReport:
    """Unknown predicates and syntax errors are not found here: they stop a bias from loading."""
    theory = Theory(bias)
    language = Language(theory)
    candidates, roots = {}, {}
    usable: set[int] = set()
    for action in bias.actions:
        path = Path(Head(action.name, action.types))
        name = write_head(path)
        if root := language.root(path.head):
            roots[name] = write_tests(theory, path, [root])[0]
            path = path.then(root)
        tests = _all(language.candidates(path))
        candidates[name] = write_tests(theory, path, tests)
        usable |= _reachable_modes(language, path.types)
    problems = [] if bias.actions else [f"{bias.name}: no action/1 is declared"]
    if not bias.modes:
        problems.append(f"{bias.name}: no rmode/1 is declared, so there is no test to learn with")
    for number, mode in enumerate(bias.modes):
        if number not in usable and bias.actions:
            cause = _cause(theory, number)
            problems.append(f"{mode.file}:{mode.line}: rmode({mode.text}) {cause}")
    engine.load_part("lint")
    return BiasReport(candidates, roots, problems + theory.ask("relrl_lint:table_problems"))


def _all(candidates: Candidates) -> list[Test]:
    holes = [waiting.test.mapped(HOLE, lambda _: "#") for waiting in candidates.open]
    return [*candidates.ready, *holes]


def _reachable_modes(language: Language, types: tuple[str, ...]) -> set[int]:
    """Widens the scope until no test binds a type of which it has fewer than two variables."""
    while True:
        tests = _all(language.candidates(Path(Head("scope", types))))
        new = {kind for test in tests for kind in test.binds if types.count(kind) < 2}
        if not new:
            return {mode for test in tests for mode in test.modes}
        types += tuple(sorted(new))


def _cause(theory: Theory, mode: int) -> str:
    needs, clash = theory.ask("relrl_refine:mode_needs", mode)
    if clash:
        return "has a type clash: it uses a variable or a constant as two different types"
    wanted = f"it needs variables of type {', '.join(needs)}" if needs else "it gives no test"
    return f"can never apply: {wanted}, and no action, root or other mode supplies them"
