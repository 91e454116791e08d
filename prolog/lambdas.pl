:- module(relrl_lambdas, [lambdas_first/4, clause_with_lambdas_first/3, lambdas_in_place/2]).

/** <module> Lambdas that mean the same in a file as they do in the engine

The engine calls `[X]>>Goal` as a term, which sees the values of its clause's
variables. Once library(yall) is loaded, swipl compiles a lambda that it meets
in a file, and then it does not. So a lambda that shares variables with its
clause is written as data: `Lambda = [X]>>Goal, maplist(Lambda, Xs)`.
*/

:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_var/2]).
:- use_module(calls, [lambda/1, map_goals/4]).
:- use_module(program, [clause_parts/5, mapped_clause/4]).

%!  lambdas_first(+Module, +Context, +Goals0:list, -Goals:list) is det.
%
%   Context is the rest of the clause.

lambdas_first(Module, Context, Goals0, Goals) :-
    hoisted(Module, Context-Goals0, Goals0, Bindings, Rest),
    append(Bindings, Rest, Goals).

%!  clause_with_lambdas_first(+Module, +Clause0, -Clause) is det.

clause_with_lambdas_first(Module, (:- Goal0), (:- Goal)) :-
    !,
    body(Module, Goal0, Goal0, Goal).
clause_with_lambdas_first(Module, Clause0, Clause) :-
    mapped_clause(=, body(Module, Clause0), Clause0, Clause).

%!  lambdas_in_place(+Clause0, -Clause) is det.
%
%   The reverse, which lets the sandbox see what is called. It binds variables of Clause0.

lambdas_in_place(Clause0, Clause) :-
    clause_parts(Clause0, Head, Bodies0, Clause, Head-Bodies),
    (   Bodies0 = [First0|Rest]
    ->  in_place(Head, First0, First),
        Bodies = [First|Rest]
    ;   Bodies = []
    ).

in_place(Head, Body0, Body) :-
    (   subsumes_term((_ = _, _), Body0),
        Body0 = (Variable = Lambda, Rest),
        var(Variable),
        lambda(Lambda),
        \+ sub_var(Variable, Head-Lambda)
    ->  Variable = Lambda,
        in_place(Head, Rest, Body)
    ;   Body = Body0
    ).

body(Module, Clause, Body0, Body) :-
    hoisted(Module, Clause, [Body0], Bindings, [Rest]),
    before(Bindings, Rest, Body).

before([], Goal, Goal).
before([Binding|Bindings], Goal, (Binding, Rest)) :-
    before(Bindings, Goal, Rest).

hoisted(Module, Clause, Goals0, Bindings, Goals) :-
    maplist(map_goals(variable_for(Clause, Bindings), Module), Goals0, Goals),
    once(length(Bindings, _)).

variable_for(Clause, Bindings, _, Lambda, Variable) :-
    lambda(Lambda),
    term_variables(Lambda, Variables),
    member(Shared, Variables),
    occurrences_of_var(Shared, Lambda, Inside),
    \+ occurrences_of_var(Shared, Clause, Inside),
    !,
    add_last(Bindings, Variable = Lambda).

add_last(Open, Item) :-
    ( var(Open) -> Open = [Item|_] ; Open = [_|Rest], add_last(Rest, Item) ).
