:- module(relrl_renaming_origins,
          [ is_traced/1,
            origins/3,
            value/3,
            flow/4,
            bind/4,
            either/3,
            joined/3
          ]).

/** <module> Where the objects in a clause's variables can have come from

A _value_ is `unknown`, or the origins of a ground term: an ordered set of arguments
`Name/Arity-Index` of the state's facts, and `anywhere`. Numbers and the bias's own
constants need no origin.

An _environment_ is `failed`, or lists what is certain at a point of a clause:
`Variable-Origins`, and the tests `Variable \== Constant` that have passed.
*/

:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_union/2, ord_union/3]).

%!  is_traced(+Value) is semidet.
%
%   True if every object in the value is a constant or comes from a known argument.

is_traced(Value) :-
    Value \== unknown,
    \+ memberchk(anywhere, Value).

%!  origins(+Environment, @Term, -Origins) is semidet.
%
%   Fails unless Term is known to be ground.

origins(Environment, Term, Origins) :-
    term_variables(Term, Variables),
    maplist(variable_origins(Environment), Variables, Sets),
    ord_union(Sets, Origins).

variable_origins(Environment, Variable, Origins) :-
    member(Other-Found, Environment),
    Other == Variable,
    !,
    Origins = Found.

%!  value(+Environment, @Term, -Value) is det.

value(Environment, Term, Value) :-
    ( origins(Environment, Term, Origins) -> Value = Origins ; Value = unknown ).

%!  flow(@Source, @Result, +Before, -After) is det.
%
%   Result is made of parts of Source.

flow(Source, Result, Before, After) :-
    value(Before, Source, Value),
    bind(Result, Value, Before, After).

%!  bind(@Term, +Value, +Before, -After) is det.

bind(_, unknown, Environment, Environment) :-
    !.
bind(Term, Origins, Before, After) :-
    term_variables(Term, Variables),
    foldl(bind_variable(Origins), Variables, Before, After).

% What was known and what is learned both hold, so the more telling one is kept.
bind_variable(Origins, Variable, Before, After) :-
    (   variable_origins(Before, Variable, Old),
        ( Old == [] ; \+ is_traced(Origins) )
    ->  After = Before
    ;   After = [Variable-Origins|Before]
    ).

%!  either(+One, +Other, -Both) is det.
%
%   Both is what is certain after a disjunction.

either(failed, Other, Other) :-
    !.
either(One, failed, One) :-
    !.
either(One, Other, Both) :-
    term_variables(One, Variables),
    foldl(in_both(One, Other), Variables, [], Both).

in_both(One, Other, Variable, Before, After) :-
    value(One, Variable, First),
    value(Other, Variable, Second),
    joined(First, Second, Value),
    bind(Variable, Value, Before, After).

%!  joined(+First, +Second, -Value) is det.

joined(First, Second, Value) :-
    (   ( First == unknown ; Second == unknown )
    ->  Value = unknown
    ;   ord_union(First, Second, Value)
    ).
