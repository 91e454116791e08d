:- module(relrl_policy_facts, [storage/4, apply_changes/2, world_name/3]).

/** <module> The one state that a policy sees, changed in place
*/

:- use_module(library(lists), [member/2]).
:- use_module('../errors', [refuse_at/3]).
:- use_module('../names', [exported/1, free_names/4, taken/1]).
:- use_module('../notes', [add_note/3, drop_notes/2, note/3]).
:- use_module('../program', [clause_calls/3, clause_parts/5, defines/2, place_of/3]).
:- use_module(loading, [is_export/1]).

%!  storage(+Module, +Name, +Arity, -Store:atom) is det.
%
%   The world's facts of Name/Arity are to be asserted under the name Store, or
%   not at all if that is ''.

storage(Module, Name, Arity, Store) :-
    (   spelling(Module, Name/Arity, Own),
        once(( note(Module, reached, Own/Arity) ; note(Module, reached, unknown) ))
    ->  open_store(Module, Own/Arity, Store)
    ;   Store = ''
    ).

spelling(Module, Name/Arity, Own) :-
    (   listed_spelling(Module, Name/Arity, Listed)
    ->  Own = Listed,
        is_open(Module, Own/Arity)
    ;   listed_spelling(Module, _/Arity, Name)
    ->  fail
    ;   is_open(Module, Name/Arity)
    ->  Own = Name,
        \+ ( is_export(Module), exported(Name/Arity) )
    ;   is_export(Module)
    ->  fail
    ;   defines(Module, Name/Arity)
    ->  must_not_hide_facts(Module, Name/Arity),
        fail
    ;   functor(Head, Name, Arity),
        ( taken(Name/Arity) ; predicate_property(Module:Head, defined) )
    ->  free_names([Name/Arity], [Name/Arity], [], [Own]),
        ( is_open(Module, Own/Arity) -> true ; must_not_be_called(Module, Name/Arity, Own), fail )
    ;   note(Module, reached, unknown),
        Own = Name,
        dynamic(Module:Name/Arity)
    ).

listed_spelling(Module, Name/Arity, Own) :-
    note(Module, clause(relrl_spelling/2), item(relrl_spelling(Fact, Goal), _, _)),
    callable(Fact),
    callable(Goal),
    functor(Fact, Name, Arity),
    functor(Goal, Own, Arity).

%!  world_name(+Module, +Indicator, -Name) is det.
%
%   The world's name for the predicate that the policy calls Indicator.

world_name(Module, Own/Arity, Name) :-
    (   listed_spelling(Module, Listed/Arity, Own)
    ->  Name = Listed
    ;   \+ is_export(Module),
        atom_concat(Stem, '_', Own),
        functor(Head, Stem, Arity),
        \+ is_open(Module, Stem/Arity),
        \+ defines(Module, Stem/Arity),
        ( taken(Stem/Arity) ; predicate_property(Module:Head, defined) )
    ->  Name = Stem
    ;   Name = Own
    ).

is_open(Module, Indicator) :-
    once(( note(Module, dynamic, Indicator) ; note(Module, unknown, Indicator-_) )).

must_not_hide_facts(Module, Indicator) :-
    (   note(Module, reached, Indicator),
        forall(note(Module, clause(Indicator), item(Clause, _, _)),
               clause_parts(Clause, _, [], _, _))
    ->  place_of(Module, Indicator, Place),
        refuse_at(Place, "these facts would hide the world's facts of ~q: delete them, or \c
                          declare it dynamic to have both", [Indicator])
    ;   true
    ).

must_not_be_called(Module, Name/Arity, Own) :-
    (   note(Module, reached, Name/Arity),
        note(Module, clause(_), item(Clause, _, Place)),
        clause_calls(Module, Clause, Goal),
        nonvar(Goal),
        functor(Goal, Name, Arity)
    ->  refuse_at(Place, "the world has facts of ~q, and Prolog has a predicate of that name: \c
                          declare `:- dynamic ~q.` and call the world's by that name",
                  [Name/Arity, Own/Arity])
    ;   true
    ).

% The program's own clauses stay in front, so the world's facts are then kept apart.
open_store(Module, Name/Arity, Store) :-
    functor(Head, Name, Arity),
    (   note(Module, unknown, Name/Arity-_)
    ->  forall(retract(Module:(Head :- throw(relrl(_, _)))), true)
    ;   true
    ),
    (   clause(Module:Head, _)
    ->  atom_concat(Name, @, Store),
        functor(Own, Name, Arity),
        Own =.. [_|Arguments],
        Stored =.. [Store|Arguments],
        dynamic(Module:Store/Arity),
        assertz(Module:(Own :- Stored))
    ;   Store = Name
    ),
    functor(Any, Store, Arity),
    assertz(Module:('$drop'(_) :- system:retractall(Module:Any), fail)),
    add_note(Module, store, Store/Arity-Name).

%!  apply_changes(+Module, +Changes:list) is det.
%
%   A change is one of the following. Tables that depend on it are cleared.
%
%     - `clear`: no facts are left.
%     - all(Store/Arity, Facts): these replace the facts of one predicate.
%     - some(Store/Arity, Gone, Front, Back): Front, last first, go to the front
%       and Back to the back, whether they are new or not.

apply_changes(Module, Changes) :-
    tables_of_this_thread(Module),
    forall(member(Change, Changes), change(Change, Module)).

% Each thread has its own tables, and changes made by another have not cleared them.
tables_of_this_thread(Module) :-
    (   note(Module, tabled, _),
        nb_getval(relrl_engine, Engine),
        \+ note(Module, engine, Engine)
    ->  abolish_module_tables(Module),
        drop_notes(Module, engine),
        add_note(Module, engine, Engine)
    ;   true
    ).

change(clear, Module) :-
    forall(note(Module, store, Indicator-_), change(all(Indicator, []), Module)),
    abolish_module_tables(Module).
change(all(Store/Arity, Facts), Module) :-
    functor(Any, Store, Arity),
    retractall(Module:Any),
    forall(member(Fact, Facts), assertz(Module:Fact)),
    clear_tables(Module, Store/Arity).
change(some(Indicator, Gone, Front, Back), Module) :-
    forall(member(Fact, Gone), retract(Module:Fact)),
    to_front(Front, Module),
    to_back(Back, Module),
    clear_tables(Module, Indicator).

to_front([], _).
to_front([Fact|Facts], Module) :-
    ( retract(Module:Fact) -> true ; true ),
    asserta(Module:Fact),
    to_front(Facts, Module).

to_back([], _).
to_back([Fact|Facts], Module) :-
    ( retract(Module:Fact) -> true ; true ),
    assertz(Module:Fact),
    to_back(Facts, Module).

clear_tables(Module, Store/Arity) :-
    forall(( note(Module, depends, Used-Head),
             ( Used == unknown -> true ; Used = Name/Arity, note(Module, store, Store/Arity-Name) )
           ),
           abolish_table_subgoals(Module:Head)).
