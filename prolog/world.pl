:- module(relrl_world, [load_world/4, begin/4, step/6, optimal_steps/2, whole_state/2]).

/** <module> Runs a world that is written in Prolog

The module holds two states at most: the current one, and during a step the one before it.
*/

:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, sum_list/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(errors).
:- use_module(names, [state_spec/3, state_spellings/3]).
:- use_module(notes).
:- use_module(program).
:- use_module(store, [drop_state/2, spelled_fact/3, store_state/3]).

%!  load_world(+Module, +Parameters:list(pair), +Sources, -Reply) is det.

load_world(Module, Parameters, Sources, Reply) :-
    load_program(Module, Sources, [], install_world(Module, Parameters), Reply).

install_world(Module, Given, Items, [Signatures, Actions, Subtypes, Oracle, Random, Certain]) :-
    partition(is_declaration, Items, Declarations, Rules),
    findall(declared(World, Indicator, Place),
            ( member(item(state(Spec), _, Place), Declarations),
              located(Place, ( state_spec(Spec, World, Typed), declared(Typed, Indicators) )),
              member(Indicator, Indicators)
            ),
            Declared),
    state_spellings(Declared, Items, States),
    add_note(Module, higher_order, before/1-[0]),
    set_parameters(Module, Declarations, Given),
    assertz(Module:(before(Goal) :- relrl_world:before(Module, Goal))),
    install(Module, States, Rules),
    forall(member(Required, [start/1, available/1]), must_define(Module, Required)),
    run_directives(Module),
    signatures(state, Declarations, Signatures),
    signatures(action, Declarations, Actions),
    findall([Narrow, Wide], member(item(subtype(Narrow, Wide), _, _), Declarations), Subtypes),
    truth(defines(Module, optimal_steps/1), Oracle),
    truth(draws_while_stepping(Module), Random),
    truth(deterministic(Module), Certain).

% state(as(block, block)) declares as/2, and gives no option.
declared(Typed, Indicators) :-
    ( subsumes_term(as(_, _), Typed) -> Indicators = [(as)/2] ; indicators(Typed, Indicators) ).

is_declaration(item(Term, _, _)) :-
    memberchk(Term, [state(_), action(_), subtype(_, _), parameter(_, _)]).

% A declaration such as state(on/2) names no types, and gives none.
signatures(Kind, Declarations, Signatures) :-
    Declaration =.. [Kind, Spec],
    findall([Name|Types],
            ( member(item(Declaration, _, _), Declarations),
              state_spec(Spec, World, Typed),
              callable(Typed),
              Typed =.. [Own|Types],
              maplist(atom, Types),
              ( World = Name/_ -> true ; Name = Own )
            ),
            Signatures).

:- meta_predicate truth(0, -).

truth(Goal, Truth) :-
    ( \+ Goal -> Truth = 0 ; Truth = 1 ).

must_define(Module, Indicator) :-
    (   defines(Module, Indicator)
    ->  true
    ;   once(note(Module, source, File)),
        refuse("~w: a world needs clauses for ~q", [File, Indicator])
    ).

set_parameters(Module, Declarations, Given) :-
    findall(Name, member(item(parameter(Name, _), _, _), Declarations), Names),
    forall(( member(Name-_, Given), \+ memberchk(Name, Names) ),
           ( once(note(Module, source, File)),
             refuse("~w has no parameter ~q; it declares ~q", [File, Name, Names])
           )),
    dynamic(Module:parameter/2),
    forall(member(item(parameter(Name, Default), _, _), Declarations),
           ( ( memberchk(Name-Value, Given) -> true ; Value = Default ),
             assertz(Module:parameter(Name, Value))
           )).

% Seeding Prolog's generator takes longer than a step, so it is done only where needed.
draws_while_stepping(Module) :-
    steps_mention(Module, [rand, maybe]).

% True if nothing but the visible state and the action can bear on a step. It errs towards false.
deterministic(Module) :-
    \+ defines(Module, effect/3),
    \+ defines(Module, observe/1),
    \+ draws_while_stepping(Module),
    \+ steps_mention(Module, [ assert, retract, flag, get_flag, nb_, b_, record, gensym, read,
                               get_time, cputime, statistics, shell, process_, py_, call, (=..)
                             ]).

steps_mention(Module, Prefixes) :-
    needed(Module, [available, effect, reward, terminal, success, observe], Indicators),
    member(Indicator, Indicators),
    note(Module, clause(Indicator), item(Clause, _, _)),
    sub_term(Part, Clause),
    callable(Part),
    functor(Part, Name, _, _),
    member(Prefix, Prefixes),
    sub_atom(Name, 0, _, _, Prefix).

:- public before/2.

before(Module, Goal) :-
    b_getval(relrl_state, Now),
    (   note(Module, previous, Then)
    ->  b_setval(relrl_state, Then),
        call(Module:Goal),
        b_setval(relrl_state, Now)
    ;   call(Module:Goal)
    ).

% The first solution of one of the world's predicates; fails if it has no clauses.
ask(Module, Goal) :-
    ask(Module, Goal, Module:Goal).

ask_all(Module, Template, Goal, Solutions) :-
    (   ask(Module, Goal, findall(Template, Module:Goal, Found))
    ->  Solutions = Found
    ;   Solutions = []
    ).

ask(Module, Goal, Query) :-
    functor(Goal, Name, Arity),
    place_of(Module, Name/Arity, Place),
    catch(bounded(20_000_000, Query),
          Error,
          ( error_text(Error, Cause), refuse_at(Place, "in ~q: ~w", [Name/Arity, Cause]) )).

complain(Module, Indicator, Format, Arguments) :-
    place_of(Module, Indicator, Place),
    \+ \+ ( numbervars(Arguments, 0, _), refuse_at(Place, Format, Arguments) ).

seed(none) :- !.
seed(Seed) :- set_random(seed(Seed)).

%!  begin(+Module, +Id, +Seed, -Reply) is det.
%
%   Starts an episode in a state that is stored under Id. Reply is [Facts, Actions].

begin(Module, Id, Seed, View) :-
    seed(Seed),
    b_setval(relrl_state, none),
    refresh_tables(Module),
    (   ask(Module, start(Written)), is_list(Written)
    ->  maplist(ground_fact(Module, start/1), Written, Facts),
        drop_notes(Module, offered),
        enter(Module, Id, Facts),
        leave_previous(Module),
        view(Module, Id, View)
    ;   complain(Module, start/1, "start/1 must give a list of facts", [])
    ).

%!  step(+Module, +Id, +Action, +Uniform, +Seed, -Reply) is det.
%
%   Uniform, in [0, 1), picks among weighted effects. Reply is
%   [Reward, Terminal, Success, Facts, Actions], with Success -1 if unknown.

step(Module, Id, Action, Uniform, Seed, [term(Reward), Terminal, Success|View]) :-
    seed(Seed),
    resume(Module, _, Facts0),
    changes(Module, Action, Uniform, Source, Changes),
    apply_changes(Module, Source, Changes, Facts0, Facts),
    enter(Module, Id, Facts),
    (   ask(Module, reward(Action, Amount))
    ->  catch(Reward is Amount, _,
              complain(Module, reward/2, "the reward ~p is not a number", [Amount]))
    ;   Reward = 0
    ),
    truth(ask(Module, terminal), Terminal),
    ( defines(Module, success/0) -> truth(ask(Module, success), Success) ; Success = -1 ),
    view(Module, Id, View),
    leave_previous(Module).

resume(Module, Id, Facts) :-
    note(Module, current, Id-Facts),
    b_setval(relrl_state, Id).

enter(Module, Id, Unsorted) :-
    leave_previous(Module),
    forall(note(Module, current, Old-_), add_note(Module, previous, Old)),
    drop_notes(Module, current),
    sort(Unsorted, Facts),
    store_state(Module, Id, Facts),
    add_note(Module, current, Id-Facts),
    b_setval(relrl_state, Id).

leave_previous(Module) :-
    forall(note(Module, previous, Old), drop_state(Module, Old)),
    drop_notes(Module, previous),
    refresh_tables(Module).

changes(Module, Action, Uniform, Source, Changes) :-
    ask_all(Module, Weight-Outcome, effect(Action, Weight, Outcome), Outcomes),
    (   Outcomes \== []
    ->  Source = effect/3,
        maplist(evaluated_weight(Module), Outcomes, Weighted),
        pairs_keys(Weighted, Weights),
        sum_list(Weights, Total),
        (   Total > 0
        ->  Point is Uniform * Total,
            pick(Weighted, Point, Changes)
        ;   complain(Module, Source, "the weights of ~p add up to 0", [Action])
        )
    ;   Source = effect/2,
        ( ask(Module, effect(Action, Found)) -> Changes = Found ; Changes = [] )
    ).

evaluated_weight(Module, Expression-Outcome, Weight-Outcome) :-
    (   catch(Weight is Expression, _, fail), Weight >= 0, Weight < inf
    ->  true
    ;   complain(Module, effect/3, "the weight ~p is not a number of 0 or more", [Expression])
    ).

pick([Weight-Outcome|Others], Point, Changes) :-
    (   ( Point < Weight ; Others == [] )
    ->  Changes = Outcome
    ;   Left is Point - Weight,
        pick(Others, Left, Changes)
    ).

apply_changes(Module, Source, Changes, Facts0, Facts) :-
    (   is_list(Changes),
        forall(member(Change, Changes), ( subsumes_term(+_, Change) ; subsumes_term(-_, Change) ))
    ->  findall(Fact, ( member(+New, Changes), ground_fact(Module, Source, New, Fact) ), Added),
        findall(Fact, ( member(-Old, Changes), fact(Module, Source, Old, Fact) ), Removed),
        exclude(removed(Removed), Facts0, Kept),
        append(Added, Kept, Facts)
    ;   complain(Module, Source, "an effect is a list of +Fact and -Fact, not ~p", [Changes])
    ).

removed(Removed, Fact) :-
    \+ \+ memberchk(Fact, Removed).

ground_fact(Module, Source, Written, Fact) :-
    fact(Module, Source, Written, Fact),
    must_be_ground(Module, Source, Written).

% A fact may be written under its spelling, or under the world's own name.
fact(Module, Source, Written, Fact) :-
    (   callable(Written), spelled_fact(Module, Found, Written)
    ->  Fact = Found
    ;   callable(Written), spelled_fact(Module, Written, _)
    ->  Fact = Written
    ;   complain(Module, Source, "~q gives ~p, which no state/1 declares", [Source, Written])
    ).

must_be_ground(Module, Source, Term) :-
    (   ground(Term), callable(Term)
    ->  true
    ;   complain(Module, Source, "~q gives ~p, which is not a ground atom", [Source, Term])
    ).

% Actions is `same` where the offer has not changed, which is usual when all are on offer.
view(Module, Id, [Facts, Actions]) :-
    (   defines(Module, observe/1)
    ->  ask_all(Module, Fact, observe(Fact), Written),
        maplist(must_be_ground(Module, observe/1), Written),
        maplist(observed(Module), Written, Seen)
    ;   note(Module, current, Id-Seen)
    ),
    Facts = term(Seen),
    ask_all(Module, Action, available(Action), Repeated),
    (   note(Module, offered, Last), Last == Repeated
    ->  Actions = same
    ;   maplist(must_be_ground(Module, available/1), Repeated),
        list_to_set(Repeated, Offered),
        drop_notes(Module, offered),
        add_note(Module, offered, Repeated),
        Actions = term(Offered)
    ).

observed(Module, Written, Fact) :-
    ( spelled_fact(Module, Found, Written) -> Fact = Found ; Fact = Written ).

%!  optimal_steps(+Module, -Steps) is det.

optimal_steps(Module, Steps) :-
    resume(Module, _, _),
    ( ask(Module, optimal_steps(Found)) -> Steps = Found ; Steps = none ).

%!  whole_state(+Module, -Reply) is det.

whole_state(Module, term(Facts)) :-
    resume(Module, _, Facts).
