"""What an exported policy needs in order to solve a problem alone: the learned operators."""

from collections.abc import Iterable, Iterator, Sequence

from relrl_logic.errors import RelRLError
from relrl_logic.logic.terms import Atom, predicate_of, quote, show
from relrl_logic.model.operators.operator import Operator
from relrl_logic.queries.literals import OBJECT, fact, predicates_of, variable
from relrl_logic.rules.regression.rule import pending
from relrl_logic.rules.regression.wording import ClauseWriter
from relrl_logic.rules.regression.writing import GoalWriter


def planner_text(
    writer: GoalWriter, operators: Sequence[Operator], constants: Iterable[Atom], *, proposes: bool
) -> str:
    """`constants` are facts of every problem. If it `proposes`, goal rules are asked first."""
    if any(operator.probability < 1 for operator in operators):
        raise RelRLError("there is no planner for a world of chance: a plan may not work twice")
    sections = {
        "relrl_operator(?Action, -Changes): what was learned of the actions.": [
            _operator(writer, operator) for operator in operators
        ],
        "A goal is not met.": list(_unmet(writer)),
        "The facts that routes depend on.": list(_links(writer)) or ["relrl_link(_) :- fail."],
        "The facts that a PDDL problem implies.": [
            *(list(_types(writer)) or ["relrl_type(_, _, _) :- fail."]),
            *(
                [f"relrl_constant({show(atom)})." for atom in constants]
                or ["relrl_constant(_) :- fail."]
            ),
        ],
        "The policy's choice, where it needs no list of actions.": [
            f"relrl_proposed({'Action) :- goal_action(Action)' if proposes else '_) :- fail'}."
        ],
    }
    parts = ["\n".join([f"% {comment}", *clauses]) for comment, clauses in sections.items()]
    return "\n\n".join(
        [*parts, writer.fragment("planner.pl", ("plan", "problem_facts"), {}).strip()]
    )


def _operator(writer: GoalWriter, operator: Operator) -> str:
    types = {s.predicate: s.types for s in writer.names.bias.actions}[predicate_of(operator.action)]
    precondition = [x for x in operator.precondition if x.name != OBJECT]
    shown = [*precondition, *(x for e in operator.effects for x in (fact(e.atom), *e.condition))]
    clause = ClauseWriter(writer.names, shown, zip(operator.action[1:], types, strict=True))
    plain: list[str] = []
    more: list[str] = []
    for atom, adds, condition in operator.effects:
        change = f"{'+' if adds else '-'}{clause.literal(fact(atom))}"
        if condition:
            goal = clause.group([x for x in condition if x.name != OBJECT], 8)
            more.append(f"findall({change}, {goal}, More{len(more)}, More{len(more) + 1})")
        else:
            plain.append(change)
    changes = f"[{', '.join(plain)}{'|More0' if more else ''}]" if plain else "More0"
    ending = [f"More{len(more)} = []"] if more else []
    head = f"relrl_operator({clause.call(quote(operator.action[0]), operator.action[1:])}, Changes)"
    return clause.clause(head, precondition, *more, *ending, f"Changes = {changes}")


def _unmet(writer: GoalWriter) -> Iterator[str]:
    for goal in writer.names.bias.goals:
        wanted = pending(goal, tuple(map(variable, range(goal.marker[1]))))
        body = (fact(wanted.atom), *wanted.parts)
        yield ClauseWriter(writer.names, body).clause("relrl_unmet", body)


def _links(writer: GoalWriter) -> Iterator[str]:
    links = [x for plan in writer.names.maps.values() for link in plan.onward for x in link]
    for name, arity in sorted(predicates_of(links)):
        pattern = fact((name, *map(variable, range(arity))))
        yield f"relrl_link({ClauseWriter(writer.names, [pattern]).literal(pattern)})."


def _types(writer: GoalWriter) -> Iterator[str]:
    bias = writer.names.bias
    unary = [signature.name for signature in bias.states if len(signature.types) == 1]
    kinds = {kind for s in bias.states for kind in s.types}.union(*bias.subtypes)
    for narrow in sorted(kinds):
        for wide in sorted(kind for kind in kinds if bias.within(narrow, kind)):
            if name := next((name for name in (f"type_{wide}", wide) if name in unary), None):
                yield f"relrl_type({quote(narrow)}, Object, {quote(name)}(Object))."
