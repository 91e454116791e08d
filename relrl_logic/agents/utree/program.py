"""The trees as Prolog clauses, and their leaves in a drawing."""

from relrl_logic.agents.utree.history import LIFTED
from relrl_logic.agents.utree.qtrees import QTrees
from relrl_logic.logic.terms import quote, show, to_text
from relrl_logic.logic.theory import Theory
from relrl_logic.logic.writing import CUT, Clause, named, write_clause
from relrl_logic.policy.qvalues import add_greedy_choice
from relrl_logic.trees.clauses import ProgramText, counted
from relrl_logic.trees.drawing import brief
from relrl_logic.trees.tree import Node, Tree

_MOST_DRAWN = 3

_HISTORY_HEADER = """
Give the history by asserting past_steps([Facts1-Action1, Facts2-Action2, ...]): the facts of
each earlier state of the episode and the action taken in it, latest first. Only the first
{history} count. At the start of an episode, assert nothing or past_steps([])."""

_STEPS_AGO = """\
:- dynamic past_steps/1.

%!  steps_ago(+Steps, :Goal)
%
%   Goal held that many steps ago, when {prefix}NAME(...) says which action was taken.
%   Before the episode began, no fact held.

steps_ago(Steps, Goal) :-
    (   past_steps(Past), lists:nth1(Steps, Past, Seen-Action)
    ->  action_facts(Action, Done), lists:append(Done, Seen, Facts)
    ;   Facts = []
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
        return write_clause(tree.theory, head, body, path.types)
    text, names = write_clause(tree.theory, ("action_values", named("Qs")), body, path.types)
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
    history = q.history_language.history
    header += _HISTORY_HEADER.format(history=history) if history else ""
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
    if history:
        program.add_text(_steps_ago(q))
    return str(program)


def _steps_ago(q: QTrees) -> str:
    prefix = q.history_language.prefix
    return _STEPS_AGO.format(
        prefix=prefix, quoted_prefix=quote(prefix), acted=show(q.history_language.acted)
    )


def leaf_label(leaf: Node, every_value: bool) -> str:
    shown = leaf.value if every_value else leaf.value[:_MOST_DRAWN]
    parts = [brief(q) if action == LIFTED else f"{show(action)} {brief(q)}" for action, q in shown]
    parts += ["..."] * (len(shown) < len(leaf.value))
    return f"{', '.join(parts) or 'untried'}  ({counted(leaf.support, 'instance')})"
