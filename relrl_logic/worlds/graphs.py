"""Attributed graphs as states, and a bias that can ask anything of them.

A graph is the facts `object(Id, Type)`, `relation(Id, Type, From, To)`,
`attribute(Id, Name, Value)` for objects and relations alike, and at most one `focus(Id)`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from relrl_logic.errors import RelRLError
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State, Term, atom_text, plain, to_text

_BIAS = """\
state(object(object, object_type)).
state(relation(relation, relation_type, object, object)).
state(attribute(part, name, value)).
state(focus(object)).
subtype(object, part).
subtype(relation, part).
root(focus(_)).

rmode(object(+-X, #)).
rmode(relation(-R, #, +-X, +-Y)).
rmode(#(N-V: (attribute(_, N, V), \\+ number(V)), attribute(+X, N, V))).
rmode((attribute(+X, #, V), number(V), V > #)).
"""
_STATIC = """\
rmode(object({0}, _)).
rmode(relation(-R, #, {0}, +-Y)).
rmode(relation(-R, #, +-X, {0})).
rmode(#(N-V: (attribute({0}, N, V), \\+ number(V)), attribute({0}, N, V))).
rmode((attribute({0}, #, V), number(V), V > #)).
"""


def from_networkx(graph: Any, *, focus: object = None, type_key: str = "type") -> State:
    """The facts of a NetworkX graph of any kind.

    Every node and edge needs a type, under `type_key`; its other data are attributes. An edge is
    called `edge(From, To)`, with its key too in a multigraph, and an undirected one holds both
    ways. Booleans become `true` and `false`, sequences lists, and None no attribute.

    The facts are `object(Id, Type)`, `relation(Id, Type, From, To)`, `attribute(Id, Name, Value)`
    for objects and relations alike, and `focus(Id)`.
    """
    if not all(hasattr(graph, name) for name in ("nodes", "edges", "is_directed", "is_multigraph")):
        raise RelRLError(f"expected a NetworkX graph, not {type(graph).__name__}")
    facts: set[Atom] = set()
    for node, data in graph.nodes(data=True):
        kind = _type_of(f"the node {node!r}", data, type_key)
        facts |= {("object", _term(node), kind), *_attributes(_term(node), data, type_key)}
    keys = {"keys": True} if graph.is_multigraph() else {}
    for first, second, *key, data in graph.edges(data=True, **keys):
        kind = _type_of(f"the edge from {first!r} to {second!r}", data, type_key)
        ends = [_term(first), _term(second)]
        name = ("edge", *(ends if graph.is_directed() else sorted(ends, key=to_text)))
        name += tuple(map(_term, key))
        facts |= {("relation", name, kind, *ends), *_attributes(name, data, type_key)}
        if not graph.is_directed():
            facts.add(("relation", name, kind, *ends[::-1]))
    if focus is not None:
        if focus not in graph:
            raise RelRLError(f"the focus {focus!r} is not a node of the graph")
        facts.add(("focus", _term(focus)))
    return frozenset(facts)


def graph_bias(actions: Iterable[Atom], *, static: Iterable[object] = ()) -> Bias:
    """Tests on objects, relations and attributes, with constants from the data.

    `actions` are declarations, such as `("move", "object", "object")`. Tests may name the
    `static` objects, which should be in every observation.

    For UTreeAgent, a test on an object two relations away needs `fringe_depth=3`.
    """
    declarations = [f"action({atom_text(action)}).\n" for action in actions]
    modes = [_STATIC.format(to_text(_term(name))) for name in static]
    return Bias.from_text("".join([*declarations, _BIAS, *modes]), "<graph bias>")


def _type_of(part: str, data: Mapping[Any, Any], type_key: str) -> Term:
    if data.get(type_key) is None:
        raise RelRLError(f"{part} has no type: give it the attribute {type_key!r}")
    return _term(data[type_key])


def _attributes(owner: Term, data: Mapping[Any, Any], type_key: str) -> Iterator[Atom]:
    for name, value in data.items():
        if name != type_key and value is not None:
            yield "attribute", owner, _term(name), _term(value)


def _term(value: object) -> Term:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, tuple | list):
        return ("[]", *map(_term, value))
    try:
        to_text(value)
    except ValueError as error:
        raise RelRLError(f"a graph cannot hold this value: {error}") from None
    term: Term = plain(value)
    return term
