"""Checks a plan for a STRIPS problem, with types, negation and equality, at any size.

It shares no code with the package. The tests compare it with Unified Planning's validator, which
takes far too long on a hundred thousand facts.
"""

import re
from collections import defaultdict
from pathlib import Path

_SECTIONS = {"domain", "problem", ":domain", ":requirements", ":predicates"}
_SECTIONS |= {":types", ":constants", ":action", ":objects", ":init", ":goal"}


class BeyondStrips(Exception):
    """The files use something that this validator does not know, so it gives no verdict."""


def objection(domain, problem, plan):
    """Why the plan, one action a line, does not solve the problem; None if it does."""
    sections = _sections(domain, problem)
    actions = {name: _action(parts) for name, *parts in sections[":action"]}
    types = _types_of_objects(sections)
    state = {_atom(fact) for facts in sections[":init"] for fact in facts}
    [[goal]] = sections[":goal"]
    for number, step in enumerate(_expressions(plan), 1):
        name, *objects = step
        where = f"step {number}, ({' '.join(step)}),"
        parameters, conditions, effects = actions.get(name, (None, None, None))
        if (
            parameters is None
            or len(objects) != len(parameters)
            or not all(types[o] & kinds for o, (_, kinds) in zip(objects, parameters, strict=True))
        ):
            return f"{where} is no action of this problem"
        binding = dict(zip((variable for variable, _ in parameters), objects, strict=True))
        if unmet := _first_unmet(_bound(conditions, binding), state):
            return f"{where} needs {unmet}"
        changes = _bound(effects, binding)
        state.difference_update(atom for holds, atom in changes if not holds)
        state.update(atom for holds, atom in changes if holds)
    unmet = _first_unmet(_literals(goal), state)
    return unmet and f"the goal needs {unmet}"


def _expressions(text):
    open_lists = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text.lower())):
        if token == "(":
            open_lists.append([])
        else:
            item = open_lists.pop() if token == ")" else token
            open_lists[-1].append(item)
    [expressions] = open_lists
    return expressions


def _sections(*paths):
    sections = defaultdict(list)
    for path in paths:
        [[_, *parts]] = _expressions(Path(path).read_text(encoding="utf-8-sig"))
        for name, *content in parts:
            if name not in _SECTIONS:
                raise BeyondStrips(f"{path}: {name}")
            sections[name].append(content)
    return sections


def _typed(words):
    """Each name in `a b - t c - (either u v) d`, with the types that follow it."""
    names, words = [], iter(words)
    for word in words:
        if word == "-":
            kind = next(words)
            yield from ((name, {kind} if isinstance(kind, str) else {*kind[1:]}) for name in names)
            names = []
        else:
            names.append(word)
    yield from ((name, {"object"}) for name in names)


def _types_of_objects(sections):
    parents, types = defaultdict(set), defaultdict(set)
    for words in sections[":types"]:
        for name, kinds in _typed(words):
            parents[name] |= kinds
    for words in sections[":constants"] + sections[":objects"]:
        for name, kinds in _typed(words):
            while kinds:
                types[name] |= kinds | {"object"}
                kinds = {parent for kind in kinds for parent in parents[kind]} - types[name]
    return types


def _action(parts):
    given = dict(zip(parts[::2], parts[1::2], strict=True))
    parameters = list(_typed(given.get(":parameters", [])))
    return parameters, _literals(given.get(":precondition")), _literals(given.get(":effect"))


def _literals(formula):
    match formula:
        case None | []:
            return []
        case ["and", *parts]:
            return [literal for part in parts for literal in _literals(part)]
        case ["not", atom]:
            return [(False, _atom(atom))]
    return [(True, _atom(formula))]


def _atom(words):
    if list in map(type, words):
        raise BeyondStrips(f"({words[0]} ...)")
    return tuple(words)


def _bound(literals, binding):
    return [(holds, tuple(binding.get(word, word) for word in atom)) for holds, atom in literals]


def _first_unmet(literals, state):
    for holds, atom in literals:
        if holds != (atom[1] == atom[2] if atom[0] == "=" else atom in state):
            return f"{'' if holds else 'not '}({' '.join(atom)})"
    return None
