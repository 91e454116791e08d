:- module(relrl_migration, [tolerated/3]).

/** <module> What a bias that was saved in format version 1 got away with
*/

:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [member/2]).
:- use_module(bias, [bias_operators/1, declarations/3]).
:- use_module(notes, [add_note/3]).
:- use_module(program, [clause_calls/3, clause_parts/5, indicators/2, load_program/5]).
:- use_module(reader, [span_at/4]).

%!  tolerated(+Module, +Sources, -Reply) is det.
%
%   Only reads. The summary in Reply is [Spans, Unknown]. Spans has [File, Start, End]
%   for each clause that had no effect, and Unknown has the indicators, as text, of
%   the predicates that are called, in a lambda perhaps, but never defined.

tolerated(Module, Sources, Reply) :-
    add_note(Module, keeps_spans, true),
    bias_operators(Operators),
    load_program(Module, Sources, Operators, summary(Module), Reply).

summary(Module, Items, [Spans, Unknown]) :-
    declarations(Items, Declarations, Rules),
    include(has_head('.'/2), Rules, RunTogether),
    include(has_head(regress/2), Declarations, Unused),
    findall([File, Start, End],
            ( ( member(Item, RunTogether) ; member(Item, Unused) ),
              Item = item(Term, _, File:Line),
              span_at(Module, File:Line, Read, Start-End),
              Read =@= Term
            ),
            Found),
    sort(Found, Spans),
    findall(Text, ( unknown(Module, Items, Indicator), term_string(Indicator, Text) ), Texts),
    sort(Texts, Unknown).

has_head(Name/Arity, item(Clause, _, _)) :-
    clause_parts(Clause, Head, _, _, _),
    callable(Head),
    functor(Head, Name, Arity, _).

unknown(Module, Items, Name/Arity) :-
    member(item(Clause, _, _), Items),
    clause_calls(Module, Clause, Goal),
    nonvar(Goal),
    functor(Goal, Name, Arity, _),
    \+ ( member(Item, Items), introduces(Item, Name/Arity) ),
    \+ predicate_property(Module:Goal, defined).

introduces(Item, Indicator) :-
    has_head(Indicator, Item).
introduces(item(state(Typed), _, _), Name/Arity) :-
    functor(Typed, Name, Arity).
introduces(item((:- dynamic(Specs)), _, _), Indicator) :-
    indicators(Specs, Indicators),
    memberchk(Indicator, Indicators).
