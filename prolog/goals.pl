:- module(relrl_goals,
          [ environment/2,
            open_test/3,
            open_tests/3,
            spelled_goal/3,
            without_equalities/4,
            conjunction/2
          ]).

/** <module> From ground tests to goals with real variables

The evaluator and the exporter both start here, so they agree on what a test means.
*/

:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, nth0/3, reverse/2]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(bias, [equality/4]).
:- use_module(names, [iso/1, respelled/4]).
:- use_module(notes, [note/3]).
:- use_module(store, [state_goal/2]).

%!  environment(+Bound:list, -Environment) is det.
%
%   Environment gives '$v'(0), '$v'(1), ... the terms Bound, and grows on demand.

environment(Bound, Environment) :-
    append(Bound, _, Environment).

%!  open_test(+Environment, +Test:list, -Goals:list) is det.

open_test(Environment, Test, Goals) :-
    opened(open(Environment, _Locals, _Holes), Test, Goals).

%!  open_tests(+Environment, +Tests:list(list), -Goals:list) is det.

open_tests(Environment, Tests, Goals) :-
    maplist(open_test(Environment), Tests, Lists),
    append(Lists, Goals).

opened(_, Term, Term) :-
    atomic(Term),
    !.
opened(open(Environment, _, _), '$v'(Index), Variable) :-
    !,
    nth0(Index, Environment, Variable).
opened(open(_, Locals, _), '$l'(Index), Variable) :-
    !,
    nth0(Index, Locals, Variable).
opened(open(_, _, Holes), '$c'(Index), Variable) :-
    !,
    nth0(Index, Holes, Variable).
opened(Context, Term, Opened) :-
    compound_name_arguments(Term, Name, Arguments),
    maplist(opened(Context), Arguments, Parts),
    compound_name_arguments(Opened, Name, Parts).

%!  spelled_goal(+Module, +Goal0, -Goal) is det.
%
%   A saved test may call a state predicate by a name that exported programs
%   have taken since.

spelled_goal(Module, Goal0, Goal) :-
    findall(Taken-Name, ( note(Module, shadowing, Taken-Name), \+ iso(Taken) ), Spellings),
    respelled(Module, Spellings, Goal0, Goal).

%!  without_equalities(+Module, +Fixed:list, +Goals0, -Goals) is det.
%
%   Drops an equality by unifying its sides wherever that keeps the meaning: the
%   variable is not among Fixed, and a fact or a '$given'(Term) first binds it.
%   `goal_on(A, B), same(X, A)` is a scan of the state; `goal_on(X, B)` is a lookup.

without_equalities(Module, Fixed, Goals0, Goals) :-
    foldl(keep_goal(Module, Fixed), Goals0, [], Reversed),
    reverse(Reversed, Goals).

keep_goal(Module, Fixed, Goal, Before, After) :-
    (   equality(Module, Goal, Left, Right)
    ->  (   (   Left == Right
            ;   ( movable(Module, Fixed, Before, Left, Right)
                ; movable(Module, Fixed, Before, Right, Left)
                ),
                Left = Right
            )
        ->  After = Before
        ;   After = [Left = Right|Before]
        )
    ;   Goal = (\+ Inner), equality(Module, Inner, Left, Right)
    ->  After = [Left \= Right|Before]
    ;   After = [Goal|Before]
    ).

movable(Module, Fixed, Before, Variable, Value) :-
    var(Variable),
    \+ sub_var(Variable, Fixed),
    reverse(Before, InOrder),
    (   append(Earlier, [Binder|_], InOrder),
        sub_var(Variable, Binder)
    ->  ( Binder = '$given'(_) ; state_goal(Module, Binder) ),
        ( ground(Value) ; var(Value), sub_var(Value, Fixed-Earlier-Binder) )
    ;   true
    ),
    !.

%!  conjunction(+Goals:list, -Conjunction) is det.

conjunction([], true).
conjunction([Goal|Goals], Conjunction) :-
    (   Goals == []
    ->  Conjunction = Goal
    ;   Conjunction = (Goal, Rest),
        conjunction(Goals, Rest)
    ).
