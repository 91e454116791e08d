:- module(relrl_policy_reach, [reached/3, remembers/1, draws/1]).

/** <module> What a policy's clauses may come to call
*/

:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module('../names', [exported/1]).
:- use_module('../notes', [note/3]).
:- use_module('../program', [clause_calls/3, indicators/2]).

%!  reached(+Module, +Clauses:list, -Reached:ordset) is det.
%
%   Reached has the indicators of all that Clauses may call, Prolog's own too. If
%   a goal is only known at run time, it has `unknown`, and all the user's rules.

reached(Module, Clauses, Reached) :-
    findall(Used, ( member(Clause, Clauses), uses(Module, Clause, Used) ), Found),
    widen(Found, Module, [], Reached).

widen(Found, Module, Known0, Reached) :-
    sort(Found, Sorted),
    ord_subtract(Sorted, Known0, New),
    (   New == []
    ->  Reached = Known0
    ;   ord_union(Known0, New, Known),
        findall(Used, ( member(Caller, New), leads_to(Module, Caller, Used) ), Next),
        widen(Next, Module, Known, Reached)
    ).

leads_to(Module, unknown, Used) :-
    note(Module, clause(Used), _),
    \+ exported(Used).
leads_to(Module, Name/Arity, Used) :-
    note(Module, clause(Name/Arity), item(Clause, _, _)),
    uses(Module, Clause, Used).
leads_to(Module, Indicator, Name/Arity) :-
    note(Module, table, Spec-_),
    indicators(Spec, [Indicator]),
    sub_term(Mode, Spec),
    compound(Mode),
    ( Mode = lattice(Named), Arity = 3 ; Mode = po(Named), Arity = 2 ),
    ( Named = Name/_ -> true ; functor(Named, Name, _) ).

uses(Module, Clause, Used) :-
    clause_calls(Module, Clause, Goal),
    (   var(Goal)
    ->  Used = unknown
    ;   functor(Goal, Name, Arity),
        ( Used = Name/Arity ; subject(Goal, Used) )
    ).

% What a built-in looks at, without calling it in a way that can be followed.
subject(Goal, Used) :-
    Goal =.. [Name, First|_],
    (   memberchk(Name, [clause, retract, retractall, assert, asserta, assertz])
    ->  (   callable(First), First \= (_ :- _)
        ->  functor(First, Subject, Arity),
            Used = Subject/Arity
        ;   Used = unknown
        )
    ;   Name == phrase,
        compound(First),
        compound_name_arity(First, Control, _),
        memberchk(Control, [',', ;, '|', ->, \+, {}]),
        Used = unknown
    ).

%!  remembers(+Module) is semidet.
%
%   One decision may leave something behind for the next.

remembers(Module) :-
    note(Module, reached, Name/Arity),
    memberchk(Name/Arity,
              [ assert/_, asserta/_, assertz/_, retract/1, retractall/1, abolish/_, erase/1,
                recorda/_, recordz/_, flag/3, set_flag/2, nb_setval/2, nb_linkval/2, gensym/2
              ]),
    prologs(Module, Name/Arity),
    !.

%!  draws(+Module) is semidet.
%
%   A decision may depend on chance, or on the clock.

draws(Module) :-
    note(Module, reached, Name/Arity),
    member(Prefix, [rand, maybe, get_time]),
    sub_atom(Name, 0, _, _, Prefix),
    prologs(Module, Name/Arity),
    !.
draws(Module) :-
    note(Module, clause(Indicator), item(Clause, _, _)),
    once(( Indicator == best_action/2 ; note(Module, reached, Indicator) )),
    clause_calls(Module, Clause, Goal),
    compound(Goal),
    compound_name_arity(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]),
    sub_term(Part, Goal),
    nonvar(Part),
    memberchk(Part, [random(_), random_float, cputime, realtime]),
    !.

prologs(Module, Indicator) :-
    \+ note(Module, clause(Indicator), _),
    \+ note(Module, dynamic, Indicator),
    \+ note(Module, unknown, Indicator-_).
