:- module(relrl_sharing, [shared_scans/6]).

/** <module> One scan for many tests

`above(X, A)`, `above(X, B)` and `above(X, floor)` each walk down the same
tower. One call of `above(X, Y)` answers them all, provided that leaving Y
free cannot change the answers: that is, the predicate is pure.
*/

:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(bias, [equality/4]).
:- use_module(notes, [note/3]).
:- use_module(program, [clause_parts/5]).
:- use_module(store, [carried/4, state_goal/2]).

%!  shared_scans(+Module, +Id, +Bound:list, +Tests:list(pair), -Scans:list, -Others) is det.
%
%   Tests pairs each test's goals with a variable for its outcome. Running the
%   goals Scans in state Id binds to 1 or 0 the outcomes of all but Others.

shared_scans(_, _, _, [], [], []) :-
    !.
shared_scans(Module, Id, Bound, [Test|Tests], Scans, Others) :-
    (   Test = [Goal]-_,
        compound(Goal),
        compound_name_arguments(Goal, Name, [Key, Second|Rest]),
        ( ground(Key) ; var(Key), sub_var(Key, Bound) ),
        \+ equality(Module, Goal, _, _),
        pure(Module, [], Goal),
        partition(same_scan(Goal), [Test|Tests], Group, Left),
        Group = [_, _|_]
    ->  maplist(unbound, [Second|Rest], Free),
        Open =.. [Name, Key|Free],
        scan(Module, Id, Open, Group, Scan),
        Scans = [Scan|More],
        shared_scans(Module, Id, Bound, Left, More, Others)
    ;   Others = [Test|More],
        shared_scans(Module, Id, Bound, Tests, Scans, More)
    ).

unbound(_, _).

same_scan(Goal, [Other]-_) :-
    compound(Other),
    compound_name_arity(Goal, Name, Arity),
    compound_name_arity(Other, Name, Arity),
    arg(1, Goal, Key),
    arg(1, Other, Same),
    Key == Same.

% Hits survives backtracking, so the scan can run to its end and fail.
scan(Module, Id, Open, Group, (Hits = Zeros, ( Call, Marks, fail ; true ), Hits = Outcomes)) :-
    carried(Module, Id, Open, Call),
    pairs_values(Group, Bits),
    Outcomes =.. [hits|Bits],
    findall(0, member(_, Bits), None),
    Zeros =.. [hits|None],
    foldl(mark(Open, Hits), Group, 1-fail, _-Marks).

mark(Open, Hits, [Goal]-_, Index-Marks, Next-Either) :-
    Open =.. [_, _|Found],
    Goal =.. [_, _|Wanted],
    foldl(matching, Found, Wanted, nb_setarg(Index, Hits, 1), Mark),
    ( Marks == fail -> Either = Mark ; Either = (Mark ; Marks) ),
    Next is Index + 1.

matching(Found, Wanted, Then, (Found = Wanted, Then)).

% Facts, and untabled rules that only join facts, with no compound terms to grow.
pure(Module, _, Goal) :-
    state_goal(Module, Goal),
    !.
pure(Module, Seen, Goal) :-
    callable(Goal),
    Goal =.. [Name|Arguments],
    length(Arguments, Arity),
    (   memberchk(Name/Arity, [(',')/2, (;)/2])
    ->  maplist(pure(Module, Seen), Arguments)
    ;   \+ ( member(Argument, Arguments), compound(Argument) ),
        (   memberchk(Name/Arity, [(=)/2|Seen])
        ->  true
        ;   \+ note(Module, dynamic, Name/Arity),
            \+ note(Module, table, _),
            findall(Clause, note(Module, clause(Name/Arity), item(Clause, _, _)), [First|Later]),
            maplist(pure_clause(Module, [Name/Arity|Seen]), [First|Later])
        )
    ).

pure_clause(Module, Seen, Clause) :-
    Clause \= (_ => _),
    clause_parts(Clause, Head, Goals, _, _),
    maplist(pure(Module, Seen), [Head|Goals]).
