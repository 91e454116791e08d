"""Finds the problems in files and folders, and gives each its domain."""

from collections.abc import Iterable
from pathlib import Path

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, as_path
from relrl_logic.worlds.pddl.domains import read_domain
from relrl_logic.worlds.pddl.model import Domain, Problem
from relrl_logic.worlds.pddl.problems import read_problem
from relrl_logic.worlds.pddl.syntax import Definitions, read_definitions


def load(domain_path: StrPath, problems: StrPath | Iterable[StrPath] | None) -> dict[str, Problem]:
    """Each problem under its path, with `#` and its name where a file holds several."""
    definitions = read_definitions(domain_path)
    domain = _domain_in(definitions)
    if domain is None:
        found = "; found a problem" if definitions.problems else ""
        raise RelRLError(f"{domain_path}: expected one (define (domain ...) ...){found}")
    if problems is None:
        if not definitions.problems:
            raise RelRLError(f"{domain_path} holds no problem: give problem files, or folders")
        problems = domain_path
    several = isinstance(problems, Iterable) and not isinstance(problems, str)
    paths = [as_path(each) for each in (problems if several else [problems])]  # type: ignore[union-attr]
    loaded: dict[str, Problem] = {}
    for path in sorted(paths) if isinstance(problems, set | frozenset) else paths:
        loaded |= _in_folder(path, domain) if path.is_dir() else _in_file(path, domain)
    if not loaded:
        raise RelRLError("a PDDL world needs at least one problem")
    return loaded


def _domain_in(definitions: Definitions) -> Domain | None:
    for second in definitions.domains[1:]:
        raise second.error("a file may hold one domain at most")
    return next(map(read_domain, definitions.domains), None)


def _in_folder(folder: Path, domain: Domain) -> dict[str, Problem]:
    loaded: dict[str, Problem] = {}
    for file in sorted(folder.glob("[!.]*")):
        if file.suffix.lower() in (".pddl", ".ppddl"):
            loaded |= _in_file(file, domain, may_be_domain=True)
    if not loaded:
        raise RelRLError(f"the folder {folder} holds no .pddl problem")
    return loaded


def _in_file(path: Path, given: Domain, may_be_domain: bool = False) -> dict[str, Problem]:
    definitions = read_definitions(path)
    own = _domain_in(definitions)
    if not definitions.problems and not (may_be_domain and own == given):
        found = "" if own is None else f"; found {'a' if own == given else 'another'} domain"
        raise RelRLError(f"{path}: expected a (define (problem ...) ...){found}")
    if own is not None and own.name != given.name:
        raise definitions.domains[0].error(f"the file's own domain is {own.name}, not {given.name}")
    loaded = {}
    for form in definitions.problems:
        task = f"{path}#{form[1][1]}" if len(definitions.problems) > 1 else str(path)
        if task in loaded:
            raise form.error(f"the problem {form[1][1]} is defined twice")
        loaded[task] = read_problem(form, own or given)
    return loaded
