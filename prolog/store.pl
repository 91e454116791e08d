:- module(relrl_store,
          [ declare_state/3,
            declare_carrier/3,
            state_goal/2,
            spelled_fact/3,
            carried/4,
            store_state/3,
            drop_state/2,
            update/4,
            replace/4
          ]).

/** <module> States, stored once under an id

Users write rules over "the current state". Each predicate that depends on it
gets a _carrier_, `'on@'/3` for `on/2`, whose extra argument is the state's id.
That saves a lookup in every call, and keys tables by state. The user's own
predicate remains for closures and call/N, and takes the id from the global
variable `relrl_state`.
*/

:- use_module(library(apply), [maplist/2, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(notes, [add_note/3, note/3]).

%!  declare_state(+Module, +Indicator, +Spelling) is det.
%
%   Indicator is the world's. Rules call the predicate by the name Spelling.

declare_state(Module, World/Arity, Name) :-
    declare_carrier(Module, Name/Arity, first),
    add_note(Module, state, Name/Arity),
    add_note(Module, spelling, World/Arity-Name),
    functor(Fact, World, Arity),
    spelled_fact(Module, Fact, Goal),
    carried(Module, Id, Goal, Stored),
    functor(Stored, Carrier, Width),
    dynamic(Module:Carrier/Width),
    assertz(Module:('$store'(Fact, Id) :- assertz(Stored))),
    assertz(Module:('$drop'(Id) :- retractall(Stored), fail)).

%!  declare_carrier(+Module, +Indicator, +Position) is det.
%
%   The id goes `first` in facts, which are found by it, and `last` in rules,
%   whose own first argument selects the clause.

declare_carrier(Module, Name/Arity, Position) :-
    functor(Goal, Name, Arity),
    Goal =.. [_|Arguments],
    ( Position == first -> All = [Id|Arguments] ; append(Arguments, [Id], All) ),
    atom_concat(Name, @, Carrier),
    Carried =.. [Carrier|All],
    add_note(Module, carrier(Name/Arity), Goal-Id-Carried),
    assertz(Module:(Goal :- b_getval(relrl_state, Id), Carried)).

%!  state_goal(+Module, @Goal) is semidet.

state_goal(Module, Goal) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    note(Module, state, Name/Arity),
    !.

%!  spelled_fact(+Module, ?Fact, ?Goal) is semidet.
%
%   Goal asks for the world's Fact. One of the two is given.

spelled_fact(Module, Fact, Goal) :-
    ( nonvar(Fact) -> Fact =.. [World|Arguments] ; Goal =.. [Name|Arguments] ),
    length(Arguments, Arity),
    note(Module, spelling, World/Arity-Name),
    !,
    Fact =.. [World|Arguments],
    Goal =.. [Name|Arguments].

%!  carried(+Module, ?Id, +Goal, -Carried) is det.
%
%   Carried asks of state Id what Goal asks of the current state, provided
%   that `relrl_state` is Id too. '$in'(Other, Goal) asks it of another state.

carried(_, _, Goal, Goal) :-
    ( \+ callable(Goal) ; Goal = _:_ ),
    !.
carried(Module, Id, '$in'(Other, Goal), Carried) :-
    !,
    carried(Module, Other, Goal, Inner),
    (   state_goal(Module, Goal)
    ->  Carried = Inner
    ;   Carried = (b_setval(relrl_state, Other), Inner, b_setval(relrl_state, Id))
    ).
carried(Module, Id, Goal, Carried) :-
    functor(Goal, Name, Arity),
    note(Module, carrier(Name/Arity), Goal-Id-Carried),
    !.
carried(Module, Id, Goal, Carried) :-
    predicate_property(Module:Goal, meta_predicate(Spec)),
    !,
    Goal =.. [Name|Arguments],
    Spec =.. [_|Kinds],
    maplist(carried_argument(Module, Id), Kinds, Arguments, Rewritten),
    Carried =.. [Name|Rewritten].
carried(_, _, Goal, Goal).

carried_argument(Module, Id, ^, Argument, Variable^Carried) :-
    nonvar(Argument),
    Argument = Variable^Goal,
    !,
    carried_argument(Module, Id, ^, Goal, Carried).
carried_argument(Module, Id, Kind, Goal, Carried) :-
    ( Kind == 0 ; Kind == ^ ),
    !,
    carried(Module, Id, Goal, Carried).
carried_argument(_, _, _, Argument, Argument).

%!  store_state(+Module, +Id, +Facts) is semidet.
%
%   Fails at a fact whose predicate is not a state predicate.

store_state(_, _, []) :-
    !.
store_state(Module, Id, [Fact|Facts]) :-
    Module:'$store'(Fact, Id),
    !,
    store_state(Module, Id, Facts).

%!  drop_state(+Module, +Id) is det.

drop_state(Module, Id) :-
    \+ Module:'$drop'(Id).

%!  update(+Module, +Dropped:list, +Added:list(pair), -Reply) is det.

update(Module, Dropped, Added, ok) :-
    maplist(drop_state(Module), Dropped),
    forall(member(Id-Facts, Added), store_state(Module, Id, Facts)).

%!  replace(+Module, +Id, +Changes:list, -Reply) is det.
%
%   Each f(Name, Arity, Facts) gives all that a predicate now has in state Id.

replace(Module, Id, Changes, ok) :-
    forall(member(f(Name, Arity, Facts), Changes),
           ( functor(Fact, Name, Arity),
             spelled_fact(Module, Fact, Goal),
             carried(Module, Id, Goal, Stored),
             retractall(Module:Stored),
             store_state(Module, Id, Facts)
           )).
