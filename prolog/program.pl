:- module(relrl_program,
          [ load_program/5,
            install/3,
            note_items/2,
            noted_predicates/2,
            assert_clause/2,
            run_directives/1,
            run_directives/2,
            respelled_goal/3,
            mapped_clause/4,
            clause_calls/3,
            defines/2,
            place_of/3,
            needed/3,
            refresh_tables/1,
            clause_parts/5,
            indicators/2
          ]).

/** <module> A user's rules, installed in a module of their own

Biases and worlds are both programs over a current state.
*/

:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, list_to_set/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(answer_order, [note_ordered/1, with_sorted_answers/3]).
:- use_module(calls, [called/3, must_be_known/2]).
:- use_module(errors).
:- use_module(names, [built_in/1, respelled/4, type_test/1]).
:- use_module(notes).
:- use_module(reader, [conjuncts/2, read_program/3]).
:- use_module(store, [carried/4, declare_carrier/3, declare_state/3, state_goal/2]).

:- meta_predicate load_program(+, +, +, 2, -), mapped_clause(2, 2, +, -), run_directives(+, 1).

%!  load_program(+Module, +Sources, +Operators, :Load, -Reply) is det.
%
%   Reads Sources into a new Module and calls Load(Items, Summary). Reply is
%   [loaded, Summary], or [missing, Path, File, Line] to ask for an included file.

load_program(Module, Sources, Operators, Load, Reply) :-
    new_module(Module),
    forall(member(op(Priority, Type, Name), Operators), op(Priority, Type, Module:Name)),
    catch(( read_program(Module, Sources, Items),
            call(Load, Items, Summary),
            Reply = [loaded, Summary]
          ),
          relrl_missing(Path, File:Line),
          Reply = [missing, Path, File, Line]).

%!  install(+Module, +States:list, +Items) is det.
%
%   Defines the predicates of Items, and the state predicates, given as
%   state_spellings/3 gives them. Directives wait for run_directives/1.

install(Module, States, Items) :-
    dynamic([Module:'$store'/2, Module:'$drop'/1]),
    add_note(Module, carries, true),
    maplist(install_state(Module), States),
    note_items(Module, Items),
    noted_predicates(Module, Own),
    maplist(declare_predicate(Module), Own),
    respell_notes(Module),
    noted_predicates(Module, Indicators),
    note_ordered(Module),
    maplist(define_predicate(Module), Indicators),
    forall(note(Module, table, Spec-Place), located(Place, table_predicate(Module, Spec))),
    findall(Body-Place, rule_body(Module, Body, Place), Bodies),
    must_be_known(Module, Bodies).

%!  note_items(+Module, +Items) is det.
%
%   Checks clauses and directives, and leaves the notes clause(Indicator),
%   `dynamic`, `table` and `directive`.

note_items(Module, Items) :-
    partition(is_directive, Items, Directives, Clauses),
    forall(member(item((:- Goal), _, Place), Directives),
           located(Place, note_directive(Goal, Place, Module))),
    maplist(note_clause(Module), Clauses).

%!  noted_predicates(+Module, -Indicators) is det.
%
%   Those that have clauses, in the order of the source.

noted_predicates(Module, Indicators) :-
    findall(Indicator, note(Module, clause(Indicator), _), Repeated),
    list_to_set(Repeated, Indicators).

install_state(Module, state(World, Name, Shadows, Place)) :-
    World = _/Arity,
    (   note(Module, spelling, World-Name)
    ->  true
    ;   ( note(Module, spelling, World-_) ; note(Module, state, Name/Arity) )
    ->  refuse_at(Place, "~q clashes with an earlier state/1", [Name/Arity])
    ;   located(Place, claim(Module, Name/Arity)),
        declare_state(Module, World, Name),
        ( Shadows == true -> add_note(Module, shadowing, World-Name) ; true )
    ).

is_state(Module, Indicator) :-
    ( note(Module, state, Indicator) ; note(Module, shadowing, Indicator-_) ).

% A program's own definition wins over one that it imported from a library.
claim(Module, Name/Arity) :-
    (   built_in(Name/Arity), \+ is_carried_test(Module, Name/Arity)
    ->  refuse("~q is built into Prolog and cannot be redefined: choose another name", [Name/Arity])
    ;   ( sub_atom(Name, 0, _, _, $) ; sub_atom(Name, _, _, 0, @) )
    ->  refuse("~q: names that start with $ or end with @ are the engine's", [Name/Arity])
    ;   functor(Head, Name, Arity),
        '$c_current_predicate'(_, Module:Head),
        '$get_predicate_attribute'(Module:Head, imported, Library),
        Library \== system
    ->  abolish(Module:Name/Arity),
        add_note(Module, overridden, Name/Arity)
    ;   true
    ).

% Calls go to the carrier, so the compiler never sees the name.
is_carried_test(Module, Indicator) :-
    type_test(Indicator),
    note(Module, carries, true).

%!  respelled_goal(+Module, +Goal0, -Goal) is det.
%
%   Goal0 may call a state predicate by a name that is taken.

respelled_goal(Module, Goal0, Goal) :-
    findall(Pair, note(Module, shadowing, Pair), Spellings),
    respelled(Module, Spellings, Goal0, Goal).

respell_notes(Module) :-
    \+ note(Module, shadowing, _),
    !.
respell_notes(Module) :-
    findall(Key-item(Clause, Names, Place),
            ( Key = clause(_),
              note(Module, Key, item(Written, Names, Place)),
              mapped_clause(=, respelled_goal(Module), Written, Clause)
            ),
            Notes),
    drop_notes(Module, clause),
    forall(member(Key-Item, Notes), add_note(Module, Key, Item)),
    must_show_its_calls(Module).

% A goal that is passed as data has not been respelled, and would call Prolog's predicate.
must_show_its_calls(Module) :-
    (   note(Module, clause(_), item(Caller, _, _)),
        clause_calls(Module, Caller, Unknown),
        var(Unknown)
    ->  forall(( note(Module, shadowing, Indicator-Spelling),
                 once(mentioned(Module, Indicator, Place))
               ),
               add_alias(Module, Indicator, Spelling, Place))
    ;   true
    ).

% As a goal, a closure or a bare name.
mentioned(Module, Name/Arity, Place) :-
    note(Module, clause(_), item(Clause, _, Place)),
    sub_term(Part, Clause),
    callable(Part),
    functor(Part, Name, Given, _),
    Given =< Arity.

% Where a module may define the name anew, it is made to mean the state predicate.
add_alias(Module, Name/Arity, Spelling, Place) :-
    (   built_in(Name/Arity)
    ->  refuse_at(Place, "it is unclear whether ~q is a goal here: give the state predicate \c
                          a name of its own, with state(~q as NAME(TYPES))",
                  [Name/Arity, Name/Arity])
    ;   length(Arguments, Arity),
        Head =.. [Name|Arguments],
        Goal =.. [Spelling|Arguments],
        add_note(Module, clause(Name/Arity), item((Head :- Goal), [], Place)),
        declare_predicate(Module, Name/Arity)
    ).

is_directive(item((:- _), _, _)).

note_directive(Goal, _, _) :-
    \+ callable(Goal),
    !,
    refuse("~p is not a directive", [Goal]).
note_directive(Goal, _, Module) :-
    memberchk(Goal, [dynamic(Specs), dynamic(Specs, _), thread_local(Specs)]),
    !,
    indicators(Specs, Indicators),
    forall(( member(Indicator, Indicators), \+ is_state(Module, Indicator) ),
           ( claim(Module, Indicator),
             dynamic(Module:Indicator),
             add_note(Module, dynamic, Indicator)
           )).
note_directive(table(Specs), Place, Module) :-
    !,
    specs(Specs, List),
    forall(member(Spec, List), add_note(Module, table, Spec-Place)).
note_directive(meta_predicate(_), _, _) :-
    !.
note_directive(Goal, Place, Module) :-
    ( Goal =.. [initialization, Inner|_] -> true ; Inner = Goal ),
    add_note(Module, directive, Inner-Place).

specs(Spec, _) :-
    \+ callable(Spec),
    Spec \== [],
    !,
    refuse("~p names no predicate", [Spec]).
specs(as(Specs, _), List) :-
    !,
    specs(Specs, List).
specs(Specs, List) :-
    ( is_list(Specs) -> Parts = Specs ; Specs = (_, _), conjuncts(Specs, Parts) ),
    !,
    maplist(specs, Parts, Lists),
    append(Lists, List).
specs(Spec, [Spec]).

%!  indicators(+Specs, -Indicators) is det.
%
%   The predicates that the argument of `dynamic` or `table` names.

indicators(Specs, Indicators) :-
    specs(Specs, List),
    maplist(indicator, List, Indicators).

indicator(Name/Arity, Name/Arity) :- atom(Name), integer(Arity), !.
indicator(Name//Shown, Name/Arity) :- atom(Name), integer(Shown), !, Arity is Shown + 2.
indicator(Head, Name/Arity) :- functor(Head, Name, Arity).

%!  clause_parts(+Clause, -Head, -Goals, ?Other, ?OtherParts) is det.
%
%   Other has the form of Clause, with the head and goals OtherParts.

clause_parts(Clause, Head, Goals, Other, Head1-Goals1) :-
    (   Clause = (Head :- Body)
    ->  Goals = [Body], Goals1 = [Body1], Other = (Head1 :- Body1)
    ;   subsumes_term((_, _ => _), Clause)
    ->  Clause = (Head, Guard => Body),
        Goals = [Guard, Body], Goals1 = [Guard1, Body1], Other = (Head1, Guard1 => Body1)
    ;   Clause = (Head => Body)
    ->  Goals = [Body], Goals1 = [Body1], Other = (Head1 => Body1)
    ;   Head = Clause, Goals = [], Goals1 = [], Other = Head1
    ).

%!  mapped_clause(:OnHead, :OnGoal, +Clause0, -Clause) is det.

mapped_clause(OnHead, OnGoal, Clause0, Clause) :-
    clause_parts(Clause0, Head0, Goals0, Clause, Head-Goals),
    call(OnHead, Head0, Head),
    maplist(OnGoal, Goals0, Goals).

%!  clause_calls(+Module, +Clause, -Goal) is nondet.
%
%   As called/3, for the body of a clause.

clause_calls(Module, Clause, Goal) :-
    clause_parts(Clause, _, Bodies, _, _),
    member(Body, Bodies),
    called(Module, Body, Goal).

note_clause(Module, item(Clause, Names, Place)) :-
    clause_parts(Clause, Head, _, _, _),
    (   \+ callable(Head)
    ->  refuse_at(Place, "~p cannot be the head of a clause", [Head])
    ;   Head = _:_
    ->  refuse_at(Place, "a clause cannot be added to another module", [])
    ;   functor(Head, Name, Arity),
        (   ( state_goal(Module, Head) ; note(Module, shadowing, Name/Arity-_) )
        ->  refuse_at(Place, "~q is a state predicate, so it cannot have clauses here",
                      [Name/Arity])
        ;   Head = (_, _)
        ->  refuse_at(Place, "syntax error: a comma stands where a full stop should", [])
        ;   Name/Arity == '.'/2
        ->  refuse_at(Place, "syntax error: a full stop needs a space after it", [])
        ;   located(Place, claim(Module, Name/Arity)),
            add_note(Module, clause(Name/Arity), item(Clause, Names, Place))
        )
    ).

% Plain facts are the same in every state, and dynamic predicates keep their name.
declare_predicate(Module, Indicator) :-
    (   \+ note(Module, dynamic, Indicator),
        note(Module, clause(Indicator), item(Clause, _, _)),
        ( clause_parts(Clause, _, [_|_], _, _) ; type_test(Indicator) )
    ->  place_of(Module, Indicator, Place),
        located(Place, declare_carrier(Module, Indicator, last))
    ;   note(Module, dynamic, Indicator)
    ->  true
    ;   place_of(Module, Indicator, Place),
        located(Place, dynamic(Module:Indicator))
    ).

% An inert program is only for showing: its clauses are noted, but never defined.
define_predicate(Module, Indicator) :-
    note(Module, inert, true),
    !,
    forall(carrier_head(Module, Indicator, Carried),
           ( functor(Carried, Carrier, Width), dynamic(Module:Carrier/Width) )).
define_predicate(Module, Name/Arity) :-
    forall(note(Module, clause(Name/Arity), item(Written, _, Place)),
           ( with_sorted_answers(Module, Written, Clause),
             located(Place, add_clause(Module, Name/Arity, Clause))
           )),
    (   carrier_head(Module, Name/Arity, Carried)
    ->  functor(Carried, Carrier, Width),
        compile_predicates([Module:Carrier/Width])
    ;   true
    ).

carrier_head(Module, Name/Arity, Carried) :-
    note(Module, carrier(Name/Arity), _-_-Carried).

add_clause(Module, Indicator, Clause) :-
    (   carrier_head(Module, Indicator, _)
    ->  clause_parts(Clause, Head, Goals, Carried, Head1-Goals1),
        maplist(carried(Module, _Id), [Head|Goals], [Head1|Goals1]),
        assert_clause(Module, Carried)
    ;   assert_clause(Module, Clause)
    ).

%!  assert_clause(+Module, +Clause) is det.
%
%   assertz/1 takes a guard only in the form that the compiler gives it.

assert_clause(Module, Clause) :-
    (   subsumes_term((_, _ => _), Clause)
    ->  Clause = (Head, Guard => Body),
        assertz(Module:'?=>'(Head, (Guard, !, Body)))
    ;   assertz(Module:Clause)
    ).

table_predicate(Module, Spec) :-
    indicator(Spec, Name/Arity),
    (   \+ defines(Module, Name/Arity)
    ->  refuse("~q is tabled, but has no clauses", [Name/Arity])
    ;   carrier_head(Module, Name/Arity, Carried)
    ->  functor(Carried, Carrier, Width),
        (   ( Spec = _/_ ; Spec = _//_ )
        ->  Tabled = Carrier/Width
        ;   Spec =.. [_|Modes],
            append(Modes, [_], Wider),
            Tabled =.. [Carrier|Wider]
        ),
        table(Module:Tabled),
        add_note(Module, tabled, Carrier/Width)
    ;   note(Module, dynamic, Name/Arity)
    ->  refuse("~q cannot be both dynamic and tabled", [Name/Arity])
    ;   table(Module:Spec),
        add_note(Module, tabled, Name/Arity)
    ).

rule_body(Module, Body, Place) :-
    note(Module, clause(_), item(Clause, _, Place)),
    clause_parts(Clause, _, Goals, _, _),
    member(Body, Goals).
rule_body(Module, Goal, Place) :-
    note(Module, directive, Goal-Place).

%!  run_directives(+Module) is det.
%!  run_directives(+Module, :Skipped) is det.

run_directives(Module) :-
    run_directives(Module, var).

run_directives(Module, _) :-
    note(Module, inert, true),
    !.
run_directives(Module, Skipped) :-
    inference_limit(Limit),
    b_setval(relrl_state, none),
    forall(( note(Module, directive, Goal-Place), \+ call(Skipped, Goal) ),
           (   located(Place, bounded(Limit, Module:Goal))
           ->  true
           ;   refuse_at(Place, "the directive ~q failed", [Goal])
           )).

%!  defines(+Module, +Indicator) is semidet.

defines(Module, Indicator) :-
    place_of(Module, Indicator, _).

%!  place_of(+Module, +Indicator, -Place) is semidet.

place_of(Module, Indicator, Place) :-
    note(Module, clause(Indicator), item(_, _, Place)),
    !.

%!  needed(+Module, +Terms, -Indicators) is det.
%
%   The user's predicates that Terms may come to call, in the order of the
%   source. Any mention of a name counts, so closures are never missed.

needed(Module, Terms, Indicators) :-
    reach(Terms, Module, [], Names),
    findall(Name/Arity, ( note(Module, clause(Name/Arity), _), memberchk(Name, Names) ), Repeated),
    list_to_set(Repeated, Indicators).

reach([], _, Names, Names) :-
    !.
reach(Terms, Module, Names0, Names) :-
    findall(Name, ( sub_term(Part, Terms), callable(Part), functor(Part, Name, _, _) ), Found),
    sort(Found, Distinct),
    exclude(seen(Names0), Distinct, New),
    append(New, Names0, Names1),
    findall(Goals,
            ( member(Name, New),
              (   note(Module, clause(Name/_), item(Goals, _, _))
              ;   note(Module, table, Goals-_), indicator(Goals, Name/_)
              )
            ),
            Next),
    reach(Next, Module, Names1, Names).

seen(Names, Name) :-
    memberchk(Name, Names).

%!  refresh_tables(+Module) is det.
%
%   Tables are keyed by state, so they are never stale; this bounds their space.

refresh_tables(Module) :-
    (   note(Module, tabled, _),
        statistics(table_space_used, Bytes),
        Bytes > 32_000_000
    ->  abolish_all_tables
    ;   true
    ).
