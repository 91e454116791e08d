:- module(relrl_answer_order, [note_ordered/1, with_sorted_answers/3]).

/** <module> Tables whose answers come in the same order in every process

A table gives its answers in the order of their addresses in memory. So wherever a
rule could tell, by a cut or by collecting them, they are sorted first. The engine
and exported programs both get their clauses from here.
*/

:- use_module(calls, [map_goals/4]).
:- use_module(notes, [add_note/3, note/3]).
:- use_module(program, [clause_calls/3, defines/2, indicators/2, mapped_clause/4, needed/3]).

%!  note_ordered(+Module) is det.
%
%   Notes as `ordered` each rule whose callers can tell the order of its solutions.

note_ordered(Module) :-
    forall(( once(note(Module, table, _)),
             note(Module, clause(_), item(Clause, _, _)),
             tells_order(Module, Clause)
           ),
           note_callees(Module, Clause)).

note_callees(Module, Clause) :-
    forall(( clause_calls(Module, Clause, Goal),
             nonvar(Goal),
             functor(Goal, Name, Arity),
             defines(Module, Name/Arity),
             \+ table_spec(Module, Goal, _),
             \+ note(Module, ordered, Name/Arity)
           ),
           ( add_note(Module, ordered, Name/Arity),
             forall(note(Module, clause(Name/Arity), item(Callee, _, _)),
                    note_callees(Module, Callee))
           )).

tells_order(_, Clause) :-
    subsumes_term((_, _ => _), Clause),
    !.
tells_order(Module, Clause) :-
    clause_calls(Module, Clause, Goal),
    nonvar(Goal),
    functor(Goal, Name, _),
    memberchk(Name, [ !, ->, once, ignore, findall, findnsols, bagof, aggregate, aggregate_all,
                      limit, offset, call_nth, order_by
                    ]),
    \+ subsumes_term(aggregate_all(count, _, _), Goal),
    !.

table_spec(Module, Goal, Spec) :-
    functor(Goal, Name, Arity),
    note(Module, table, Spec-_),
    indicators(Spec, [Name/Arity]),
    !.

%!  with_sorted_answers(+Module, +Clause0, -Clause) is det.

with_sorted_answers(Module, Clause0, Clause) :-
    (   once(note(Module, table, _)),
        mapped_clause(caller(Caller), =, Clause0, _),
        ( note(Module, ordered, Caller) ; tells_order(Module, Clause0) )
    ->  mapped_clause(=, map_goals(sorted(Module, Caller), Module), Clause0, Clause)
    ;   Clause = Clause0
    ).

caller(Name/Arity, Head, Head) :-
    functor(Head, Name, Arity).

% A table that is still being filled cannot be collected, and a negation tells nothing.
sorted(Module, Caller, 0, Goal, Sorted) :-
    callable(Goal),
    (   memberchk(Goal, [\+ Negated, tnot(Negated)]),
        callable(Negated),
        table_spec(Module, Negated, _)
    ->  Sorted = Goal
    ;   table_spec(Module, Goal, _),
        \+ ground(Goal),
        needed(Module, [Goal], Reached),
        \+ memberchk(Caller, Reached),
        Sorted = (findall(Goal, Goal, Found), sort(Found, Answers), lists:member(Goal, Answers))
    ).
