"""The trees as Prolog clauses, and their leaves in a drawing."""

from relrl_logic.agents.utree.history import LIFTED
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.logic.query import variable
from relrl_logic.logic.terms import quote, show, to_text
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import CUT, Clause, named, write_clause
from relrl_logic.policy.qvalues import add_greedy_choice
from relrl_logic.trees.clauses import ProgramText, counted, path_clause
from relrl_logic.trees.drawing import brief
from relrl_logic.trees.tree import Node, Tree

_MOST_DRAWN = 3

_HISTORY_HEADER = """
After each step, call {remember}(Facts, Action), and at the start of an episode
retractall(past_steps(_)). Or assert past_steps([Facts1-Action1, Facts2-Action2, ...]): the facts
of each earlier state of the episode and the action taken in it, latest first."""

_RECALL = """\
%!  {earlier}(:Goal)
%
%   Goal held at some earlier step of the episode.

{earlier}(Goal) :-
    steps_ago(_, Goal).

%!  {when_last}(:Event, :Goal)
%
%   Goal held at the latest earlier step at which Event did.

{when_last}(Event, Goal) :-
    findall(Steps, once(steps_ago(Steps, Event)), [Latest]),
    steps_ago(Latest, Goal)."""

_REMEMBER = """\
%!  {remember}(+Facts, +Action)
%
%   Adds a step to past_steps/1, and drops those that no test can need any more.

{remember}(Facts, Action) :-
    ( retract(past_steps(Before)) -> true ; Before = [] ),
    assertz(past_steps([Facts-Action|Before])),
    findall(Event-Steps, steps_ago(Steps, relrl_event(Event)), Pairs),
    system:sort(1, @<, Pairs, Latest),
    retract(past_steps(Past)),
    findall(Step,
            ( lists:nth1(Steps, Past, Step),
              once(( Steps =< {history} ; lists:member(_-Steps, Latest) ))
            ),
            Kept),
    assertz(past_steps(Kept)).

:- dynamic relrl_event/1."""

_STEPS_AGO = """\
:- dynamic past_steps/1.

%!  steps_ago(?Steps, :Goal)
%
%   Goal held that many steps ago, when {prefix}NAME(...) says which action was taken.
%   Before the episode began, no fact held.

steps_ago(Steps, Goal) :-
    (   past_steps(Past), lists:nth1(Steps, Past, Seen-Action)
    *-> action_facts(Action, Done), lists:append(Done, Seen, Facts)
    ;   nonvar(Steps), Facts = []
    ),
    ( ground(Goal) -> Ask = once(Goal) ; Ask = Goal ),
    relrl_in_state(Facts, Ask).

action_facts(Action, [Fact, {acted}]) :-
    Action =.. [Name|Arguments],
    atom_concat({quoted_prefix}, Name, Did),
    Fact =.. [Did|Arguments]."""


def leaf_clause(q: QTrees, tree: Tree, leaf: Node) -> Clause:
    """The cut stands for the no-tests of the clauses that follow."""
    path = tree.paths[tree.leaves.index(leaf)]
    body = [*path.tests, CUT]
    if tree.head.types:
        head = ("q_value", tree.head.term, leaf.value[0][1] if leaf.value else q.untried)
        return path_clause(tree.theory, path, head, body)
    text, names = path_clause(tree.theory, path, ("action_values", named("Qs")), body)
    entries = ",\n          ".join(show(("q", *entry)) for entry in leaf.value)
    return Clause(f"{text.removesuffix('.')},\n    Qs = [{entries}].", names)


def _clauses(q: QTrees, lifted: bool) -> list[str]:
    return [
        f"% {counted(leaf.support, 'instance')}\n{leaf_clause(q, tree, leaf).text}"
        for tree in q.trees
        if bool(tree.head.types) == lifted
        for leaf in tree.leaves
    ]


def program_text(q: QTrees, theory: Theory, header: str) -> str:
    language = q.history_language
    has_past = bool(language.history or language.memory)
    header += _HISTORY_HEADER.format(remember=language.unused("remember")) if has_past else ""
    program = ProgramText(theory, header, [path for tree in q.trees for path in tree.paths])
    add_greedy_choice(program)
    lifted, ground = _clauses(q, True), _clauses(q, False)
    if ground:
        lifted.append(
            "q_value(Action, Q) :-\n    action_values(Qs),\n"
            "    ( lists:memberchk(q(Action, Tried), Qs) -> Q = Tried "
            f"; Q = {to_text(q.untried)} )."
        )
    program.add("q_value(+Action, -Q)", "The learned discounted return.", lifted)
    if ground:
        summary = "The Q of each action tried in a leaf. The first clause that holds answers."
        program.add("action_values(-Qs)", summary, ground)
    if q.registers:
        earlier, when_last = q.recall.names
        program.add_text(_RECALL.format(earlier=earlier, when_last=when_last))
    if has_past:
        program.add_text(_steps_ago(q))
        program.add_text(_remember(q, theory))
    return str(program)


def _steps_ago(q: QTrees) -> str:
    prefix = q.history_language.prefix
    return _STEPS_AGO.format(
        prefix=prefix, quoted_prefix=quote(prefix), acted=show(q.history_language.acted)
    )


def _remember(q: QTrees, theory: Theory) -> str:
    """A step is needed while it is the latest at which an event held of some objects."""
    language = q.history_language
    parts = [_REMEMBER.format(remember=language.unused("remember"), history=language.history)]
    for number, key in enumerate(dict.fromkeys(register.key for register in q.registers)):
        values = map(variable, sorted(key.template.variables))
        head, types = ("relrl_event", ("[]", number, *values)), ["any"] * len(key.event.variables)
        parts.append(write_clause(theory, head, [key.event], types).text)
    return "\n".join(parts)


def leaf_label(leaf: Node, every_value: bool) -> str:
    shown = leaf.value if every_value else leaf.value[:_MOST_DRAWN]
    parts = [brief(q) if action == LIFTED else f"{show(action)} {brief(q)}" for action, q in shown]
    parts += ["..."] * (len(shown) < len(leaf.value))
    return f"{', '.join(parts) or 'untried'}  ({counted(leaf.support, 'instance')})"
