"""Finds the instances in files, folders and the repository, and gives each its non-fluents."""

from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, TypeAlias

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, as_path
from relrl_logic.worlds.rddl import repository
from relrl_logic.worlds.rddl.syntax import Block, read_blocks

Instances: TypeAlias = StrPath | int | Iterable[StrPath | int]


class Source(NamedTuple):
    domain: Block
    instance: Block
    non_fluents: Block | None


def load(domain: StrPath, instances: Instances | None) -> dict[str, Source]:
    """Each instance under its number or path, with `#` and its name where a file holds several."""
    path, numbered = _find(domain)
    shared = read_blocks(path)
    domain_name = _domain_in(shared, path).name
    files: dict[str, list[Block]] = {}
    for entry in _listed(list(numbered) or [path] if instances is None else instances):
        files |= _read(entry, numbered, domain_name)
    shared += [block for blocks in files.values() for block in blocks]
    sources = {}
    for name, blocks in files.items():
        found = _of_kind("instance", blocks)
        for block in found:
            task = f"{name}#{block.name}" if len(found) > 1 else name
            if task in sources:
                raise block.error(f"the instance {block.name} is defined twice")
            # pyRDDLGym writes on the expressions that it compiles, so each instance has its own.
            own = _domain_in(read_blocks(path), path)
            sources[task] = Source(own, block, _non_fluents(block, blocks, shared))
    if not sources:
        where = ", ".join(files) or "the list of instances"
        raise RelRLError(f"{where} holds no instance: give instance files, or folders of them")
    return sources


def _find(domain: StrPath) -> tuple[Path, dict[str, Path]]:
    """The domain's file, and its instances if it is the repository's."""
    path = as_path(domain)
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path, {}
    known = repository.domains()
    if not known:
        raise RelRLError(
            f"{domain} is no file, and names need rddlrepository: {repository.INSTALL}"
        )
    if str(domain) not in known:
        raise RelRLError(
            f"{domain} is neither a file nor in rddlrepository{repository.hint(str(domain))}"
        )
    return known[str(domain)], repository.instances(known[str(domain)])


def _listed(instances: Instances) -> list[StrPath | int]:
    if isinstance(instances, str) or not isinstance(instances, Iterable):
        return [instances]
    return sorted(instances, key=str) if isinstance(instances, set | frozenset) else [*instances]


def _read(entry: StrPath | int, numbered: dict[str, Path], domain: str) -> dict[str, list[Block]]:
    path = as_path(str(entry) if isinstance(entry, Integral) else entry)
    if numbered and (str(path) in numbered or not (path.exists() or path.suffix)):
        return {str(path): read_blocks(numbered[checks.one_of("instance", str(path), numbered)])}
    if path.is_dir():
        inside = [file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() == ".rddl"]
        files = {str(file): read_blocks(file) for file in inside} or {str(path): []}
    else:
        files = {str(path): read_blocks(path)}
        if not (
            _of_kind("instance", files[str(path)]) or _of_kind("non-fluents", files[str(path)])
        ):
            raise RelRLError(f"{path} holds no instance: give instance files, or folders of them")
    for blocks in files.values():
        for block in _of_kind("domain", blocks):
            if block.name != domain:
                raise block.error(f"the file's own domain is {block.name}, not {domain}")
    return files


def _of_kind(kind: str, blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block.kind == kind]


def _domain_in(blocks: list[Block], path: Path) -> Block:
    found = _of_kind("domain", blocks)
    if not found:
        other = "; found an instance" if _of_kind("instance", blocks) else ""
        raise RelRLError(f"{path}: expected a domain {{ ... }} block{other}")
    if len(found) > 1:
        raise found[1].error("a file may hold one domain at most")
    return found[0]


def _non_fluents(instance: Block, own: list[Block], shared: list[Block]) -> Block | None:
    name = instance.sections.get("non_fluents")
    beside = _of_kind("non-fluents", own)
    for blocks in (beside, _of_kind("non-fluents", shared)):
        named = list({block.place: block for block in blocks if block.name == name}.values())
        if any(block.sections != named[0].sections for block in named[1:]):
            raise named[1].error(f"the non-fluents {name} are also defined at {named[0].place}")
        if named:
            return named[0]
    # pyRDDLGym ignores the name, so published instances have got it wrong.
    if len(beside) == 1 and len(_of_kind("instance", own)) == 1:
        return beside[0]
    if name is not None:
        raise instance.error(f"no file that was given defines the non-fluents {name}")
    return None
