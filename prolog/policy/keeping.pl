:- module(relrl_policy_keeping, [kept/4, needed_states/2, flattened/2]).

/** <module> A policy's clauses, written out to be part of another program

A clause is given as [File, Start, End] where its own text will do, and otherwise as text.
*/

:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../errors', [refuse/2, refuse_at/3]).
:- use_module('../export', [defined_by/2, print_clause/2, qualifier/4, text_terms/2]).
:- use_module('../lambdas', [clause_with_lambdas_first/3]).
:- use_module('../names', [renamed/4, respelled/4, taken/1]).
:- use_module('../notes', [note/3]).
:- use_module('../program').
:- use_module('../reader', [span_at/4]).
:- use_module(facts, [world_name/3]).
:- use_module(loading, [is_export/1, is_script/2]).
:- use_module(reach, [reached/3]).

%!  needed_states(+Policy, -States:list) is det.
%
%   Each is [Name, Arity], for a predicate that the rules leave to the world.

needed_states(Policy, States) :-
    kept_parts(Policy, _, _, Reached),
    findall([Name, Arity],
            ( member(Own/Arity, Reached),
              is_state(Policy, Own/Arity),
              world_name(Policy, Own/Arity, Name)
            ),
            States).

kept_parts(Policy, Rules, Directives, Reached) :-
    findall(Item, ( note(Policy, step, step(Kind, Item)), Kind \== last_resort ), Rules),
    findall(item((:- Goal), [], Place), setup_goal(Policy, Goal, Place), Directives),
    findall(Clause,
            (   member(item(Clause, _, _), Rules)
            ;   member(item((:- Goal), _, _), Directives), Clause = (setup :- Goal)
            ),
            Clauses),
    reached(Policy, Clauses, Reached).

setup_goal(Policy, Goal, Place) :-
    note(Policy, directive, Goal-Place),
    \+ is_script(Policy, Goal).

is_state(Policy, Indicator) :-
    once(( note(Policy, dynamic, Indicator) ; note(Policy, unknown, Indicator-_) )),
    \+ defines(Policy, Indicator),
    \+ ( setup_goal(Policy, Goal, _),
         reached(Policy, [(setup :- Goal)], Touched),
         memberchk(Indicator, Touched)
       ).

%!  kept(+Policy, +Theory, +Sections:list(string), -Reply) is det.
%
%   Reply is [Rules, Helpers]: the clauses of best_action/2 but for the last resort,
%   and what they need. They mean the same beside Theory's bias and Sections. A helper
%   that the bias has too is left to the bias, and one that clashes is renamed.

kept(Policy, Theory, Sections, [RuleTexts, HelperTexts]) :-
    kept_parts(Policy, Rules, Setup, Reached),
    must_not_recur(Rules, Reached),
    include(is_helper(Policy), Reached, Own),
    shared(Policy, Theory, Own, Own, Shared),
    findall(Indicator,
            ( member(Indicator, Own), \+ memberchk(Indicator, Shared) ),
            Helpers),
    findall(Indicator,
            ( member(Section, Sections),
              text_terms(Section, Terms),
              member(Term, Terms),
              defined_by(Term, Indicator)
            ),
            Others),
    findall(Indicator-Name,
            ( member(Indicator, Reached),
              \+ memberchk(Indicator, Shared),
              new_name(Policy, Theory, Others, Indicator, Name)
            ),
            Spellings),
    exclude(in_bias(Theory), Setup, Directives),
    findall(Item, helper_item(Policy, Theory, Reached, Helpers, Item), Items0),
    append(Items0, Directives, Items),
    maplist(written(Policy, Reached, Spellings), Rules, RuleTexts),
    maplist(written(Policy, Reached, Spellings), Items, HelperTexts).

must_not_recur(Rules, Reached) :-
    (   memberchk(best_action/2, Reached)
    ->  Rules = [item(_, _, File:_)|_],
        refuse("~w: rules that call best_action/2 themselves cannot be kept", [File])
    ;   true
    ).

is_helper(Policy, Indicator) :-
    Indicator = _/_,
    ( defines(Policy, Indicator) -> true ; note(Policy, dynamic, Indicator) ),
    \+ is_state(Policy, Indicator).

% The largest set of helpers that the bias defines alike, down to all that they call.
shared(Policy, Theory, Own, Candidates, Shared) :-
    partition(alike(Policy, Theory, Own, Candidates), Candidates, Fewer, Dropped),
    ( Dropped == [] -> Shared = Fewer ; shared(Policy, Theory, Own, Fewer, Shared) ).

alike(Policy, Theory, Own, Candidates, Indicator) :-
    definition(Policy, Indicator, Definition),
    definition(Theory, Indicator, Other),
    Definition =@= Other,
    forall(( note(Policy, clause(Indicator), item(Clause, _, _)),
             clause_calls(Policy, Clause, Goal)
           ),
           ( nonvar(Goal),
             functor(Goal, Name, Arity),
             (   memberchk(Name/Arity, Own)
             ->  memberchk(Name/Arity, Candidates)
             ;   \+ new_name(Policy, Theory, [], Name/Arity, _)
             )
           )).

definition(Module, Indicator, Parts) :-
    findall(Part,
            (   note(Module, dynamic, Indicator), Part = (dynamic)
            ;   note(Module, table, Part-_), indicators(Part, [Indicator])
            ;   note(Module, clause(Indicator), item(Part, _, _))
            ),
            Parts).

in_bias(Theory, item((:- Goal), _, _)) :-
    note(Theory, directive, Other-_),
    Other =@= Goal.

% Fails if the predicate keeps its name.
new_name(Policy, Theory, Others, Name/Arity, New) :-
    (   is_state(Policy, Name/Arity)
    ->  world_name(Policy, Name/Arity, World),
        once(note(Theory, spelling, World/Arity-New)),
        New \== Name
    ;   is_helper(Policy, Name/Arity)
    ->  in_use(Theory, Others, Name/Arity),
        must_be_renamable(Policy, Name/Arity),
        unused_name(Policy, Theory, Others, Name/Arity, New)
    ;   qualifier(Theory, Name, Arity, Library),
        Library \== '',
        must_be_qualifiable(Policy, Theory, Name/Arity),
        New = Library:Name
    ).

in_use(Theory, Others, Name/Arity) :-
    functor(Head, Name, Arity),
    once(( memberchk(Name/Arity, Others) ; taken(Name/Arity) ; note(Theory, state, Name/Arity)
         ; predicate_property(Theory:Head, defined) ; defines(Theory, Name/Arity)
         )).

unused_name(Policy, Theory, Others, Name/Arity, New) :-
    atom_concat(kept_, Name, Next),
    (   ( in_use(Theory, Others, Next/Arity) ; defines(Policy, Next/Arity) )
    ->  unused_name(Policy, Theory, Others, Next/Arity, New)
    ;   New = Next
    ).

must_be_renamable(Policy, Indicator) :-
    (   note(Policy, dynamic, Indicator)
    ->  once(note(Policy, source, File)),
        refuse("~w: the dynamic predicate ~q has clauses here, and another meaning in the bias: \c
                rename it", [File, Indicator])
    ;   true
    ).

% A qualified maplist/2 would look for its closure in the library.
must_be_qualifiable(Policy, Theory, Name/Arity) :-
    functor(Head, Name, Arity),
    (   (   predicate_property(Policy:Head, meta_predicate(_))
        ;   note(Theory, state, Name/Arity),
            atom_concat(Name, '_', Own),
            \+ note(Policy, dynamic, Own/Arity),
            \+ note(Policy, unknown, Own/Arity-_),
            \+ is_export(Policy)
        )
    ->  once(note(Policy, source, File)),
        refuse("~w: the kept rules call Prolog's ~q, and the bias has its own. Name the library, \c
                as in lists:member(X, Xs), or declare it dynamic to mean the world's",
               [File, Name/Arity])
    ;   true
    ).

helper_item(Policy, Theory, Reached, _, item((:- use_module(File, Imports)), [], none)) :-
    note(Policy, preamble, Directive),
    Directive =.. [use_module, File|Listed],
    Listed \== [[]],
    absolute_file_name(File, Path, [file_type(prolog), access(read)]),
    source_file_property(Path, module(Library)),
    findall(Name/Arity,
            ( member(Name/Arity, Reached),
              functor(Head, Name, Arity),
              predicate_property(Policy:Head, imported_from(Library)),
              qualifier(Theory, Name, Arity, '')
            ),
            Imports).
helper_item(Policy, _, _, Helpers, Item) :-
    noted_predicates(Policy, Defined),
    (   member(Indicator, Helpers),
        note(Policy, dynamic, Indicator),
        Item = item((:- dynamic(Indicator)), [], none)
    ;   member(Indicator, Defined),
        memberchk(Indicator, Helpers),
        predicate_item(Policy, Indicator, Item)
    ).

predicate_item(Policy, Indicator, item((:- table(Spec)), [], Place)) :-
    note(Policy, table, Spec-Place),
    indicators(Spec, [Indicator]).
predicate_item(Policy, Indicator, Item) :-
    note(Policy, clause(Indicator), Item).

written(Policy, Reached, Spellings, item(Clause0, Names, Place), Text) :-
    respelled_item(Policy, Spellings, Clause0, Clause1),
    (   memberchk(unknown, Reached), Clause1 \= (:- _),
        sub_term(Part, Clause1),
        callable(Part),
        functor(Part, Name, _, _),
        member(Name/Arity-New, Spellings),
        atom(New)
    ->  refuse_at(Place, "~q has another meaning in the bias, and may be called here in a way \c
                          that cannot be followed: rename it", [Name/Arity])
    ;   true
    ),
    clause_with_lambdas_first(Policy, Clause1, Clause),
    source(Policy, item(Clause, Names, Place), Text).

respelled_item(_, Spellings, (:- table(Spec0)), (:- table(Spec))) :-
    !,
    (   Spec0 =.. [Slash, Name, Shown], ( Slash == (/) ; Slash == (//) ), integer(Shown)
    ->  indicators(Spec0, [Indicator]),
        ( memberchk(Indicator-New, Spellings) -> true ; New = Name ),
        Spec =.. [Slash, New, Shown]
    ;   respelled_head(Spellings, Spec0, Spec1),
        Spec1 =.. [Name|Modes0],
        maplist(respelled_mode(Spellings), Modes0, Modes),
        Spec =.. [Name|Modes]
    ).
respelled_item(Policy, Spellings, (:- Goal0), (:- Goal)) :-
    !,
    respelled(Policy, Spellings, Goal0, Goal).
respelled_item(Policy, Spellings, Clause0, Clause) :-
    mapped_clause(respelled_head(Spellings), respelled(Policy, Spellings), Clause0, Clause).

respelled_head(Spellings, Head0, Head) :-
    ( renamed(Spellings, 0, Head0, Renamed) -> Head = Renamed ; Head = Head0 ).

respelled_mode(Spellings, Mode0, Mode) :-
    (   compound(Mode0),
        Mode0 =.. [Kind, Named],
        memberchk(Kind-Arity, [lattice-3, po-2]),
        ( Named = Name/_ -> true ; functor(Named, Name, _) ),
        memberchk(Name/Arity-New, Spellings)
    ->  Mode =.. [Kind, New/Arity]
    ;   Mode = Mode0
    ).

% The user's own text serves if it reads as this clause without their operators and flags.
source(Policy, item(Clause, Names, Place), Text) :-
    (   Place = File:_,
        span_at(Policy, Place, Written, Start-End),
        Written =@= Clause,
        \+ note(Policy, double_quotes, _),
        \+ ( sub_term(Part, Clause), callable(Part), functor(Part, Name, _, _),
             current_op(Priority, Type, Policy:Name), \+ current_op(Priority, Type, system:Name)
           )
    ->  Text = [File, Start, End]
    ;   with_output_to(string(Text), print_clause(Clause, Names))
    ).

%!  flattened(+Policy, -Texts:list) is det.
%
%   All of a policy's files as one.

flattened(Policy, Texts) :-
    noted_predicates(Policy, Defined),
    findall(Item,
            (   note(Policy, preamble, Goal), Goal \= op(_, _, _), Item = item((:- Goal), [], none)
            ;   ( note(Policy, dynamic, Indicator) ; note(Policy, unknown, Indicator-_) ),
                Item = item((:- dynamic(Indicator)), [], none)
            ;   member(Indicator, Defined),
                (   Indicator == best_action/2, once(note(Policy, table, _)),
                    Item = item((best_action(_, _) :- abolish_all_tables, fail), [], none)
                ;   predicate_item(Policy, Indicator, Item)
                )
            ;   setup_goal(Policy, Goal, Place), Item = item((:- Goal), [], Place)
            ),
            Items),
    maplist(written(Policy, [], []), Items, Texts).
