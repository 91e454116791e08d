:- module(relrl_probes, [probe/5]).

/** <module> The queries that fill a test's holes with constants from the data
*/

:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(modes, [comparison/1, identity/1]).

%!  probe(+Checks, +Kinds, +Generators, +Literals, -Probe) is det.
%
%   Probe's solutions give values for the holes in Literals, whose kinds are
%   Kinds. It starts with Checks, which see that variables hold numbers.

probe(Checks, Kinds, Generators, Literals, Probe) :-
    sort(Checks, Guards),
    (   Kinds == []
    ->  Probe = Guards
    ;   Generators \== [], \+ ( member(Kind, Kinds), Kind \== constant )
    ->  include(has_no_hole, Literals, Before),
        append([Guards, Before, Generators], Probe)
    ;   maplist(probing, Literals, Probing),
        append([Guards, Generators, Probing], Probe)
    ).

has_no_hole(Term) :-
    \+ sub_term('$c'(_), Term).

probing(Literal, Literal) :-
    has_no_hole(Literal),
    !.
probing(\+ Literal, Probing) :-
    !,
    probing(Literal, Probing).
probing((Left, Right), (First, Second)) :-
    !,
    probing(Left, First),
    probing(Right, Second).
probing(Literal, Probing) :-
    ( Literal =.. [_, Other, '$c'(Index)] ; Literal =.. [_, '$c'(Index), Other] ),
    (   comparison(Literal)
    ->  Probing = ('$c'(Index) is Other)
    ;   identity(Literal),
        Probing = ('$c'(Index) = Other)
    ),
    !.
probing(Literal, Literal).
