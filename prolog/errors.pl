:- module(relrl_errors,
          [ refuse/2,
            refuse_at/3,
            located/2,
            bounded/2,
            inference_limit/1,
            error_text/2
          ]).

/** <module> Errors that name their cause and their place

A place is `File:Line`, or `located` where the text names its own places.
*/

:- meta_predicate located(+, 0), bounded(+, 0).

%!  refuse(+Format, +Arguments) is erroneous.

refuse(Format, Arguments) :-
    format(string(Text), Format, Arguments),
    throw(relrl(Text)).

%!  refuse_at(+Place, +Format, +Arguments) is erroneous.

refuse_at(Place, Format, Arguments) :-
    format(string(Text), Format, Arguments),
    throw(relrl(Place, Text)).

%!  located(+Place, :Goal) is nondet.
%
%   Calls Goal. An error that has no place yet gets this one.

located(Place, Goal) :-
    catch(Goal, Error, locate(Error, Place)).

locate(Error, _) :-
    ( Error = relrl(_, _) ; Error = relrl_missing(_, _) ),
    !,
    throw(Error).
locate(Error, Place) :-
    error_text(Error, Text),
    throw(relrl(Place, Text)).

%!  inference_limit(-Inferences) is det.
%
%   The work allowed for one example or one directive: under a second.

inference_limit(10_000_000).

%!  bounded(+Inferences, :Goal) is semidet.
%
%   As once/1, but a Goal that runs away raises an error.

bounded(Limit, Goal) :-
    call_with_inference_limit(Goal, Limit, Result),
    !,
    (   Result == inference_limit_exceeded
    ->  throw(relrl_runaway(Limit))
    ;   true
    ).

%!  error_text(+Error, -Text:string) is det.

error_text(relrl(Text), Text) :-
    !.
error_text(relrl(located, Text), Text) :-
    !.
error_text(relrl(File:Line, Cause), Text) :-
    !,
    format(string(Text), "~w:~w: ~w", [File, Line, Cause]).
error_text(relrl_runaway(Limit), Text) :-
    !,
    format(string(Text), "no answer within the limit of ~D inferences: does a rule loop?", [Limit]).
error_text(error(resource_error(_), _), Text) :-
    !,
    Text = "stack overflow: does a rule recurse without end? (`:- table` cures left recursion)".
error_text(error(existence_error(procedure, Qualified), _), Text) :-
    !,
    strip_module(Qualified, _, Indicator),
    format(string(Text), "unknown predicate ~q", [Indicator]).
error_text(error(type_error(evaluable, Name/0), _), Text) :-
    atom(Name),
    atom_number(Name, _),
    !,
    format(string(Text), "the text ~q stands where a number is needed: \c
                          in a fact, a number is an int or a float, not a str", [Name]).
% Other terms could make the message system run a goal, outside the sandbox.
error_text(error(Formal, _), Text) :-
    callable(Formal),
    functor(Formal, Kind, _),
    memberchk(Kind, [ instantiation_error, uninstantiation_error, type_error, domain_error,
                      existence_error, permission_error, representation_error,
                      evaluation_error, syntax_error
                    ]),
    !,
    message_to_string(error(Formal, _), Text).
error_text(Ball, Text) :-
    format(string(Text), "uncaught exception ~W", [Ball, [quoted(true), max_depth(8)]]).
