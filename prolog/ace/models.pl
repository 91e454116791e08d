:- module(relrl_ace_models, [models/3]).

/** <module> The examples of an ACE knowledge base
*/

:- use_module(library(apply), [foldl/4, maplist/3, partition/4]).
:- use_module('../errors', [refuse_at/3]).

%!  models(+Items, -Models, -Rest) is det.
%
%   Models are model(Name, Place, Facts), and Rest is the background among
%   Items. In key form all facts make one model, whose Place is `keys`.

models(Items, Models, Rest) :-
    foldl(must_be_ground, Items, data, _),
    outside(Items, Found, Others),
    (   Found == []
    ->  partition(is_fact, Others, FactItems, Rest),
        maplist(arg(1), FactItems, Facts),
        Models = [model(all, keys, Facts)]
    ;   Models = Found,
        Rest = Others
    ).

is_fact(item(Term, _, _)) :-
    ground(Term),
    \+ is_rule(Term).

is_rule(Term) :-
    nonvar(Term),
    memberchk(Term, [(_ :- _), (:- _), (_ => _), (_, _)]).

% A capital letter by mistake would make a fact true of every example.
must_be_ground(item(Term, Names, Place), Part0, Part) :-
    (   Term == begin(background)
    ->  Part = background
    ;   Term == end(background)
    ->  Part = data
    ;   ( Part0 == background ; ground(Term) ; is_rule(Term) )
    ->  Part = Part0
    ;   ( Names = [Name = _|_] -> true ; Name = '_' ),
        refuse_at(Place, "~w is a variable, but the facts of a knowledge base are ground: \c
                          write '~w' for a name, or put a general fact in the .bg file",
                  [Name, Name])
    ).

outside([], [], []).
outside([Item|Items], Models, Rest) :-
    Item = item(Term, _, Place),
    (   subsumes_term(begin(model(_)), Term)
    ->  Term = begin(model(Name)),
        inside(Items, Name, Place, Facts, After),
        Models = [model(Name, Place, Facts)|More],
        outside(After, More, Rest)
    ;   subsumes_term(end(model(_)), Term)
    ->  refuse_at(Place, "~q has no begin", [Term])
    ;   memberchk(Term, [begin(background), end(background)])
    ->  outside(Items, Models, Rest)
    ;   Rest = [Item|More],
        outside(Items, Models, More)
    ).

inside([], Name, Start, _, _) :-
    refuse_at(Start, "the model ~q has no end", [Name]).
inside([Item|Items], Name, Start, Facts, After) :-
    Item = item(Term, _, Place),
    (   Term == end(model(Name))
    ->  Facts = [],
        After = Items
    ;   memberchk(Term, [begin(model(_)), end(model(_))])
    ->  refuse_at(Place, "expected end(model(~q)), not ~q", [Name, Term])
    ;   is_fact(Item)
    ->  Facts = [Term|More],
        inside(Items, Name, Start, More, After)
    ;   refuse_at(Place, "a model holds ground facts only: put rules in the .bg file", [])
    ).
