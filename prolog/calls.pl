:- module(relrl_calls, [map_goals/4, called/3, lambda/1, must_be_known/2]).

/** <module> The goals that a clause calls, as far as can be seen before it runs
*/

:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, reverse/2]).
:- use_module(errors, [error_text/2]).
:- use_module(notes, [note/3]).

:- meta_predicate map_goals(3, +, +, -).

%!  map_goals(:Map, +Module, +Goal0, -Goal) is det.
%
%   Offers Map(Extra, Closure0, Closure) each goal and closure in Goal0, outermost
%   first, with the number of arguments that it lacks. Where Map fails, the closure
%   stays, and its own goals are offered.

map_goals(Map, Module, Goal0, Goal) :-
    mapped(Map, Module, 0, Goal0, Goal).

mapped(Map, Module, Extra, Closure0, Closure) :-
    (   call(Map, Extra, Closure0, Mapped)
    ->  Closure = Mapped
    ;   ( \+ compound(Closure0) ; Closure0 = _:_ )
    ->  Closure = Closure0
    ;   lambda(Closure0)
    ->  Closure0 = (Parameters>>Body0),
        ( subsumes_term(_/_, Parameters) -> Parameters = _/List ; List = Parameters ),
        ( is_list(List) -> length(List, Count), Left is max(0, Extra - Count) ; Left = 0 ),
        mapped(Map, Module, Left, Body0, Body),
        Closure = (Parameters>>Body)
    ;   compound_name_arguments(Closure0, Name, Arguments0),
        argument_kinds(Module, Name, Arguments0, Extra, Kinds)
    ->  maplist(mapped_argument(Map, Module), Kinds, Arguments0, Arguments),
        compound_name_arguments(Closure, Name, Arguments)
    ;   Closure = Closure0
    ).

%!  lambda(@Closure) is semidet.

lambda(Closure) :-
    subsumes_term(_>>_, Closure).

argument_kinds(Module, Name, Arguments, Extra, Kinds) :-
    length(Arguments, Given),
    Arity is Given + Extra,
    functor(Goal, Name, Arity),
    (   note(Module, higher_order, Name/Arity-All)
    ->  true
    ;   Name/Arity == apply/2, predicate_property(Module:Goal, system)
    ->  ( Arguments = [_, More], is_list(More) -> length(More, Count) ; Count = 0 ),
        All = [Count, ?]
    ;   predicate_property(Module:Goal, meta_predicate(Spec)),
        Spec =.. [_|All]
    ),
    length(Kinds, Given),
    append(Kinds, _, All).

mapped_argument(Map, Module, Kind, Argument0, Argument) :-
    (   Kind == ^, subsumes_term(_^_, Argument0)
    ->  Argument0 = Variable^Goal0,
        mapped_argument(Map, Module, ^, Goal0, Goal),
        Argument = Variable^Goal
    ;   lacking(Kind, Argument0, Extra)
    ->  mapped(Map, Module, Extra, Argument0, Argument)
    ;   Argument = Argument0
    ).

lacking(Extra, _, Extra) :-
    integer(Extra).
lacking(^, _, 0).
lacking(//, Body, 2) :-
    (   var(Body)
    ->  true
    ;   callable(Body),
        functor(Body, Name, _, _),
        \+ memberchk(Name, [',', ;, '|', ->, \+, {}, !, '[|]'])
    ).

%!  called(+Module, +Body, -Goal) is nondet.
%
%   Body calls Goal, which is a variable if it is only known at run time.

called(Module, Body, Goal) :-
    Found = found([]),
    map_goals(gather(Found), Module, Body, _),
    arg(1, Found, Backwards),
    reverse(Backwards, Goals),
    member(Goal, Goals).

% It fails, so that the walk goes on inside the closure.
gather(Found, Extra, Closure, _) :-
    (   var(Closure)
    ->  true
    ;   callable(Closure), Closure \= _:_, \+ lambda(Closure),
        Closure =.. Parts,
        length(More, Extra),
        append(Parts, More, All),
        Goal =.. All
    ),
    arg(1, Found, Before),
    nb_setarg(1, Found, [Goal|Before]),
    fail.

%!  must_be_known(+Module, +Goals:list(pair)) is det.
%
%   Raises one error for all the unknown predicates in Goals, given as Goal-Place.

must_be_known(Module, Goals) :-
    findall(Text,
            ( member(Body-Place, Goals),
              called(Module, Body, Goal),
              nonvar(Goal),
              objection(Module, Goal, Cause),
              error_text(relrl(Place, Cause), Text)
            ),
            Repeated),
    (   Repeated == []
    ->  true
    ;   list_to_set(Repeated, Texts),
        atomic_list_concat(Texts, '\n', All),
        throw(relrl(located, All))
    ).

objection(_, Goal, Cause) :-
    memberchk(Goal, [halt, halt(_), abort]),
    !,
    functor(Goal, Name, _),
    format(string(Cause), "~w is not allowed: it would end the Python process", [Name]).
objection(Module, Goal, Cause) :-
    \+ predicate_property(Module:Goal, defined),
    functor(Goal, Name, Arity),
    (   ( note(Module, state, Name/Other) ; note(Module, clause(Name/Other), _) )
    ->  format(string(Cause), "unknown predicate ~q (there is ~q)", [Name/Arity, Name/Other])
    ;   format(string(Cause), "unknown predicate ~q", [Name/Arity])
    ).
