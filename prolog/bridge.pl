:- module(relrl_bridge, [serve/2]).

/** <module> The one door between Python and Prolog

A request is the text of a goal that lacks its last argument, the reply. The
answer is text too: `J` and JSON, `B` and bytes, or `E` and an error message.
*/

:- set_prolog_flag(optimise, true).

:- use_module(library(lists), [member/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(errors, [error_text/2, refuse/2]).
:- use_module(json, [json_text/2]).
:- use_module(bias, []).
:- use_module(clauses, []).
:- use_module(evaluate, []).
:- use_module(export, []).
:- use_module(names, []).
:- use_module(refine, []).
:- use_module(world, []).

% Embedded, halt/1 would end the Python process with status 0.
:- initialization(wrap_predicate(system:halt(_), relrl, Halt,
                                 relrl_bridge:halt_outside_requests(Halt))).

:- public halt_outside_requests/1, configure/2, load_part/2, prolog_version/1.

halt_outside_requests(Halt) :-
    (   nb_current(relrl_serving, true)
    ->  refuse("halt is not allowed: it would end the Python process", [])
    ;   call(Halt)
    ).

%!  serve(+Request:string, -Answer:string) is det.

serve(Request, Answer) :-
    catch(answer(Request, Answer), Error, complaint(Error, Answer)).

answer(Request, Answer) :-
    b_setval(relrl_serving, true),
    term_string(Goal, Request, [module(relrl_bridge)]),
    (   call(Goal, Reply)
    ->  encode(Reply, Answer)
    ;   Goal = _:Plain,
        functor(Plain, Name, _),
        refuse("Prolog could not carry out the request '~w'", [Name])
    ).

encode(bytes(Codes), Answer) :-
    !,
    string_codes(Answer, [0'B|Codes]).
encode(Reply, Answer) :-
    json_text(Reply, Text),
    string_concat("J", Text, Answer).

complaint(Error, Answer) :-
    error_text(Error, Text),
    string_concat("E", Text, Answer).

%!  configure(+StackBytes, -Reply) is det.
%
%   Sets the flags of a thread's engine, before its first request.

configure(StackBytes, ok) :-
    flag(relrl_engines, Engines, Engines + 1),
    nb_setval(relrl_engine, Engines),
    set_prolog_flag(debug_on_error, false),
    set_prolog_flag(optimise, true),
    set_prolog_flag(stack_limit, StackBytes),
    % An engine starts with the flags of the caller's session, which would change results.
    forall(member(Flag-Value, [ iso-false, occurs_check-false, prefer_rationals-false,
                                float_overflow-error, float_zero_div-error, float_undefined-error
                              ]),
           set_prolog_flag(Flag, Value)).

%!  load_part(+Name, -Reply) is det.
%
%   Loads a file of this folder that only some learners need.

load_part(Name, ok) :-
    module_property(relrl_bridge, file(Bridge)),
    absolute_file_name(Name, File, [relative_to(Bridge), extensions([pl])]),
    use_module(File, []).

%!  prolog_version(-Version:integer) is det.

prolog_version(Version) :-
    current_prolog_flag(version, Version).
