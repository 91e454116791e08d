:- module(relrl_lint, [table_problems/2]).

/** <module> Calls that a moded table will refuse when they are run
*/

:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(calls, [called/3]).
:- use_module(errors, [error_text/2]).
:- use_module(modes, [marked/3]).
:- use_module(notes, [note/3]).
:- use_module(program, [clause_parts/5]).
:- use_module(reader, [conjuncts/2]).
:- use_module(store, [state_goal/2]).

%!  table_problems(+Module, -Texts:list(string)) is det.

table_problems(Module, Texts) :-
    findall(Text,
            ( body(Module, Body, Place),
              bound_call(Module, Body, Goal, Position),
              functor(Goal, Name, Arity),
              format(string(Cause), "argument ~d of the moded table ~q must be unbound in a \c
                                     call: take a new variable, and compare it afterwards",
                     [Position, Name/Arity]),
              error_text(relrl(Place, Cause), Text)
            ),
            Repeated),
    list_to_set(Repeated, Texts).

body(Module, Body, Place) :-
    note(Module, clause(_), item(Clause, _, Place)),
    clause_parts(Clause, _, Bodies, _, _),
    member(Body, Bodies).
body(Module, Template, Place) :-
    note(Module, mode, Id-(Template-_)),
    note(Module, rmode, rmode(Id, _, _, Place)).
body(Module, Template, Place) :-
    note(Module, root, Template-Place).

% A variable that an earlier goal has surely bound stands for a value too.
bound_call(Module, Body, Goal, Position) :-
    conjuncts(Body, Goals),
    append(Before, [Next|_], Goals),
    term_variables(Next, Variables),
    findall(Variables, bound_by(Module, Before, Variables), [Variables]),
    called(Module, Next, Goal),
    moded_argument(Module, Goal, Position, Argument),
    nonvar(Argument),
    \+ marked(Argument, -, _).

bound_by(_, _, []).
bound_by(Module, Before, [Variable|Variables]) :-
    ( member(Goal, Before), binds(Module, Goal, Variable) -> Variable = bound ; true ),
    bound_by(Module, Before, Variables).

binds(Module, Goal, Variable) :-
    nonvar(Goal),
    ( state_goal(Module, Goal) ; Goal = (_ is _) ; moded_argument(Module, Goal, _, _) ),
    sub_var(Variable, Goal).

moded_argument(Module, Goal, Position, Argument) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    note(Module, table, Spec-_),
    compound(Spec),
    compound_name_arity(Spec, Name, Arity),
    arg(Position, Spec, Mode),
    nonvar(Mode),
    \+ memberchk(Mode, [index, +]),
    arg(Position, Goal, Argument).
