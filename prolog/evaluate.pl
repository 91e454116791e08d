:- module(relrl_evaluate,
          [ answers/6,
            compile_meter/5,
            compile_pack/6,
            compile_router/5,
            forget/3,
            run_pack/4,
            run_router/4,
            solutions/7
          ]).

/** <module> Tests, compiled and run on batches of examples

An example is e(StateId, ..., Atom), laid out by a head,
head(Offsets, Name, Arity), with one state for each time offset. '$at'(Offset, Goal)
asks Goal of that state; a plain goal is about offset 0. For the offset
memory(Earlier, WhenLast), an example has what goals of these names read: see memory.pl.

A _pack_ holds many tests that share a context, the yes-tests above them. A
_router_ holds a whole tree.
*/

:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(errors).
:- use_module(goals).
:- use_module(memory, [recalling/4]).
:- use_module(notes).
:- use_module(program, [place_of/3, refresh_tables/1]).
:- use_module(sharing, [shared_scans/6]).
:- use_module(store, [carried/4]).
:- use_module(vetting, [vet_goal/2]).

% frame(Module, States, Arguments), where States pairs offsets with state ids.
example_frame(Module, head(Offsets, Name, Arity), Example, frame(Module, States, Arguments)) :-
    pairs_keys_values(States, Offsets, Ids),
    length(Arguments, Arity),
    Atom =.. [Name|Arguments],
    append(Ids, [Atom], Parts),
    Example =.. [e|Parts].

now(frame(_, States, _), Id) :-
    memberchk(0-Id, States).

% The runnable form of Goals, in which only variables outside Fixed may be unified away.
% An inert program has none, and so nothing to vet.
body(frame(Module, _, _), _, _, Body) :-
    note(Module, inert, true),
    !,
    Body = relrl_errors:refuse("this agent was loaded only to be shown", []).
body(Frame, Fixed, Written, Body) :-
    Frame = frame(Module, _, _),
    maplist(spelled_goal(Module), Written, Goals),
    maplist(timed(Frame), Goals, Timed, Timeless),
    maplist(vet_goal(Module), Timeless),
    without_equalities(Module, Fixed, Timed, Fewer),
    conjunction(Fewer, Conjunction),
    now(Frame, Id),
    carried(Module, Id, Conjunction, Body).

timed(Frame, Goal, Timed, Timeless) :-
    Frame = frame(Module, States, _),
    (   var(Goal)
    ->  Timed = Goal, Timeless = Goal
    ;   Goal = '$at'(Offset, Inner)
    ->  memberchk(Offset-Id, States),
        timed(Frame, Inner, Timed0, Timeless),
        Timed = '$in'(Id, Timed0)
    ;   memberchk(memory(Earlier, WhenLast)-Memory, States),
        ( functor(Goal, Earlier, 1) ; functor(Goal, WhenLast, 2) )
    ->  recalling(Module, Memory, Goal, Timed),
        Timeless = true
    ;   ( Goal = (\+ _) ; Goal = (_, _) )
    ->  Goal =.. [Name|Parts],
        maplist(timed(Frame), Parts, Timeds, Timelesses),
        Timed =.. [Name|Timeds],
        Timeless =.. [Name|Timelesses]
    ;   Timed = Goal, Timeless = Goal
    ).

%!  compile_pack(+Module, +Id, +Head, +Context:list, +Tests:list, -Reply) is det.
%
%   Running the pack gives a row of bytes for each distinct solution of Context,
%   as far as Tests can see it: a mark, then 1 or 0 for each test. The mark is
%   `f` on an example's first row, `m` on more, and `n` if there is no solution.
%   A pack with no tests sees all the variables of Context's last test.

compile_pack(Module, Id, Head, Context, Tests, ok) :-
    example_frame(Module, Head, Example, Frame),
    Frame = frame(_, _, Arguments),
    environment(Arguments, Environment),
    open_tests(Environment, Context, Goals),
    term_variables(Arguments-Goals, Bound),
    maplist(private_test(Environment, Bound), Tests, Opened),
    (   Tests == [], last(Context, Last)
    ->  open_test(Environment, Last, Watched)
    ;   Watched = Opened
    ),
    append(Arguments, Inner, Bound),
    include(occurs_in(Watched), Inner, Seen),
    now(Frame, Now),
    pairs_keys_values(Asked, Opened, Bits),
    append(Bits, Rest, Outcomes),
    shared_scans(Module, Now, Bound, Asked, Scans, Others),
    maplist(bit(Frame, Bound), Others, Singly),
    append([Scans, Singly, [Row = Outcomes]], Steps),
    conjunction(Steps, Body),
    Solution =.. [s|Seen],
    (   Context == []
    ->  assertz(Module:('$run'(Id, Example, [0'f|Row], Rest) :- b_setval(relrl_state, Now), Body))
    ;   term_variables(Arguments-Seen, Fixed),
        body(Frame, Fixed, Goals, Prefix),
        length(Tests, Width),
        assertz(Module:('$row'(Id, Example, Solution, Row, Rest) :- Body)),
        assertz(Module:('$context'(Id, Example, Solution) :- Prefix)),
        % One solution is the usual case, and needs no findall/3.
        assertz(Module:('$only'(Id, Example, Solution) :-
                            Prefix, deterministic(Only), !, Only == true, ground(Solution))),
        assertz(Module:('$run'(Id, Example, Rows, End) :-
                            b_setval(relrl_state, Now),
                            (   '$only'(Id, Example, One)
                            ->  Rows = [0'f|Tail],
                                '$row'(Id, Example, One, Tail, End)
                            ;   relrl_evaluate:rows(Module, Id, Example, Width, Rows, End)
                            )))
    ),
    findall(Query, ( member(Test, [[]|Tests]), append(Context, [Test], Query) ), Queries),
    add_note(Module, Id, Head-Queries).

% Each test has its own copy of the variables that it introduces.
private_test(Environment, Bound, Test, Goals) :-
    copy_term(Bound-Environment, Bound-Private),
    open_test(Private, Test, Goals).

occurs_in(Term, Variable) :-
    sub_var(Variable, Term).

bit(Frame, Bound, Goals-Bit, (Body -> Bit = 1 ; Bit = 0)) :-
    body(Frame, Bound, Goals, Body).

:- public rows/6.

rows(Module, Id, Example, Width, Rows, End) :-
    findall(Solution, Module:'$context'(Id, Example, Solution), Found),
    sort(Found, Solutions),
    (   Solutions == []
    ->  length(Zeros, Width),
        maplist(=(0), Zeros),
        append([0'n|Zeros], End, Rows)
    ;   ground(Solutions)
    ->  solution_rows(Solutions, 0'f, Module, Id, Example, Rows, End)
    ;   refuse("a test succeeded, but left a new variable (-X) without a value", [])
    ).

solution_rows([], _, _, _, _, End, End).
solution_rows([Solution|Solutions], Mark, Module, Id, Example, [Mark|Row], End) :-
    Module:'$row'(Id, Example, Solution, Row, Rest),
    solution_rows(Solutions, 0'm, Module, Id, Example, Rest, End).

%!  compile_router(+Module, +Id, +Head, +Tree, -Reply) is det.
%
%   Tree is a leaf's number, or node(Tests, Yes, No) where Tests holds the
%   node's own test after those above it that bear on it.

compile_router(Module, Id, Head, Tree, ok) :-
    example_frame(Module, Head, Example, Frame),
    branches(Tree, Frame, Leaf, Body, Queries, []),
    now(Frame, Now),
    assertz(Module:('$run'(Id, Example, [Leaf|Rest], Rest) :- b_setval(relrl_state, Now), Body)),
    add_note(Module, Id, Head-Queries).

branches(node(Tests, Yes, No), Frame, Leaf, (Body -> Then ; Else)) -->
    !,
    [Tests],
    { Frame = frame(_, _, Arguments),
      environment(Arguments, Environment),
      open_tests(Environment, Tests, Goals),
      body(Frame, Arguments, Goals, Body)
    },
    branches(Yes, Frame, Leaf, Then),
    branches(No, Frame, Leaf, Else).
branches(Number, _, Leaf, Leaf = Number) -->
    [].

%!  compile_meter(+Module, +Id, +Head, +Tests, -Reply) is det.
%
%   Each test puts a number in its hole. Running the meter, as a router is run,
%   gives the greatest and the least of each test's numbers, or `none` twice.

compile_meter(Module, Id, Head, Tests, ok) :-
    example_frame(Module, Head, Example, Frame),
    foldl(reading(Frame), Tests, Steps, Readings, Rest),
    conjunction(Steps, Body),
    now(Frame, Now),
    assertz(Module:('$run'(Id, Example, Readings, Rest) :- b_setval(relrl_state, Now), Body)),
    findall([Test], member(Test, Tests), Queries),
    add_note(Module, Id, Head-Queries).

reading(Frame, Test, Step, [Greatest, Least|Rest], Rest) :-
    Frame = frame(_, _, Arguments),
    environment(Arguments, Environment),
    open_test(Environment, '$c'(0)-Test, Number-Goals),
    body(Frame, [Number|Arguments], Goals, Body),
    Step = ( findall(Number, Body, Numbers), relrl_evaluate:range(Numbers, Greatest, Least) ).

:- public range/3.

% Beyond these bounds, Python could not take the difference of two as a float.
range([], none, none) :-
    !.
range(Numbers, Greatest, Least) :-
    foldl(widened, Numbers, -1.0e300-1.0e300, High-Low),
    Greatest is min(High, 1.0e300),
    Least is max(Low, -1.0e300).

widened(Number, High0-Low0, High-Low) :-
    High is max(High0, Number),
    Low is min(Low0, Number).

%!  forget(+Module, +Id, -Reply) is det.
%
%   Removes a pack or a router, unless its module has gone first.

forget(Module, Id, ok) :-
    (   note(Module, Id, _)
    ->  retractall(Module:'$run'(Id, _, _, _)),
        retractall(Module:'$row'(Id, _, _, _, _)),
        retractall(Module:'$only'(Id, _, _)),
        retractall(Module:'$context'(Id, _, _)),
        drop_notes(Module, Id)
    ;   true
    ).

%!  run_pack(+Module, +Id, +Examples, -Reply) is det.

run_pack(Module, Id, Examples, bytes(Rows)) :-
    run_router(Module, Id, Examples, Rows).

%!  run_router(+Module, +Id, +Examples, -Leaves) is det.

run_router(Module, Id, Examples, Leaves) :-
    inference_limit(Limit),
    run(Examples, Module, Id, Limit, Leaves),
    refresh_tables(Module).

run([], _, _, _, []).
run([Example|Examples], Module, Id, Limit, Answers) :-
    catch(bounded(Limit, Module:'$run'(Id, Example, Answers, Rest)),
          Error,
          ( note(Module, Id, Head-Queries), blame(Module, Head, Queries, Example, Error) )),
    run(Examples, Module, Id, Limit, Rest).

%!  solutions(+Module, +Head, +Tests, +Wanted, +Most, +Examples, -Values) is det.
%
%   For each example, up to Most distinct values of Wanted, a list of variables
%   and holes, among the joint solutions of Tests. Holes are in the last test.

solutions(Module, Head, Tests, Wanted, Most, Examples, Values) :-
    found(Module, Head, Tests, Wanted, first(Most), Examples, Values).

%!  answers(+Module, +Head, +Test, +Wanted, +Examples, -Values) is det.
%
%   As solutions/7, but all of them, with '$unbound' where Test gives no value.

answers(Module, Head, Test, Wanted, Examples, Values) :-
    found(Module, Head, [Test], Wanted, all, Examples, Values).

distinct_query(first(Most), Found, Goal, limit(Most, distinct(Found, ( Goal, ground(Found) )))).
distinct_query(all, Found, Goal,
               ( findall(Found, ( Goal, term_variables(Found, Free), maplist(=('$unbound'), Free) ),
                         Repeated),
                 sort(Repeated, Distinct),
                 member(Found, Distinct)
               )).

found(Module, Head, Tests, Wanted, Which, Examples, Values) :-
    example_frame(Module, Head, Example, Frame),
    Frame = frame(_, _, Arguments),
    environment(Arguments, Environment),
    once(append(Context, [Last], Tests)),
    open_tests(Environment, Context, Before),
    open_test(Environment, Wanted-Last, Found-After),
    append(Before, After, Goals),
    body(Frame, Arguments, Goals, Body),
    now(Frame, Now),
    inference_limit(Limit),
    distinct_query(Which, Found, Module:Body, Query),
    findall(Each,
            ( member(Example, Examples),
              b_setval(relrl_state, Now),
              catch(bounded(Limit, findall(term(Found), Query, Each)),
                    Error,
                    blame(Module, Head, [Tests], Example, Error))
            ),
            Values),
    refresh_tables(Module).

% Runs ever longer prefixes of each query, to find the literal that went wrong.
blame(Module, Head, Queries, Example, Error) :-
    refresh_tables(Module),
    example_frame(Module, Head, Example, Frame),
    Frame = frame(_, _, Arguments),
    now(Frame, Now),
    b_setval(relrl_state, Now),
    (   member(Wanted, [first, all]),
        member(Tests, Queries),
        environment(Arguments, Environment),
        open_tests(Environment, Tests, Goals),
        append(Prefix, _, Goals),
        last(Prefix, Culprit),
        body(Frame, Prefix, Prefix, Body),
        goes_wrong(Wanted, Module:Body)
    ->  accuse(Module, Culprit, Error)
    ;   throw(Error)
    ).

goes_wrong(first, Goal) :-
    catch(( bounded(500_000, Goal), fail ), _, true).
goes_wrong(all, Goal) :-
    goes_wrong(first, (Goal, fail)).

accuse(Module, Goal, Error) :-
    ( Goal = '$at'(_, Inner) ; Goal = (\+ Inner) ),
    !,
    accuse(Module, Inner, Error).
accuse(Module, Goal, Error) :-
    error_text(Error, Cause),
    (   member_goal(Goal, Part),
        functor(Part, Name, Arity),
        place_of(Module, Name/Arity, Place)
    ->  refuse_at(Place, "in ~q: ~w", [Name/Arity, Cause])
    ;   once(note(Module, source, File)),
        \+ \+ ( numbervars(Goal, 0, _), refuse("~w: in the test ~p: ~w", [File, Goal, Cause]) )
    ).

member_goal((Left, Right), Part) :-
    !,
    ( member_goal(Left, Part) ; member_goal(Right, Part) ).
member_goal(Goal, Goal).
