:- module(relrl_calls, [must_be_known/2]).

/** <module> Finds unknown predicates, and halt, before anything runs
*/

:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3]).
:- use_module(errors, [error_text/2]).
:- use_module(notes, [note/3]).

%!  must_be_known(+Module, +Goals:list(pair)) is det.
%
%   Raises one error for all the unknown predicates in Goals, given as Goal-Place.

must_be_known(Module, Goals) :-
    findall(Text,
            ( member(Body-Place, Goals),
              called(Module, Body, Goal),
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

called(_, Goal, _) :-
    ( \+ callable(Goal) ; Goal = _:_ ),
    !,
    fail.
called(_, Goal, Goal).
called(Module, Goal, Inner) :-
    predicate_property(Module:Goal, meta_predicate(Spec)),
    Spec =.. [_|Kinds],
    nth1(Index, Kinds, Kind),
    arg(Index, Goal, Closure),
    closure_goal(Kind, Closure, Argument),
    called(Module, Argument, Inner).

closure_goal(^, Closure, Goal) :-
    !,
    (   subsumes_term(_^_, Closure)
    ->  Closure = _^Inner,
        closure_goal(^, Inner, Goal)
    ;   Goal = Closure
    ).
closure_goal(Extra, Closure, Goal) :-
    integer(Extra),
    callable(Closure),
    Closure \= _:_,
    Closure =.. Parts,
    length(More, Extra),
    append(Parts, More, All),
    Goal =.. All.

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
