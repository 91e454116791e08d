:- module(relrl_policy_loading, [load_policy/5, is_export/1, is_script/2]).

/** <module> A program that defines best_action/2, loaded to be run as it stands

Unlike a bias, a policy sees one state at a time, as plain dynamic facts. Besides
those of program.pl, the notes left on the module are `unknown` (called, but
neither defined nor declared), `reached`, `step`, `entry` and `depends`.
*/

:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../calls', [called/3, map_goals/4, must_be_known/2]).
:- use_module('../errors', [located/2, refuse/2, refuse_at/3]).
:- use_module('../lambdas', [lambdas_in_place/2]).
:- use_module('../notes', [add_note/3, note/3]).
:- use_module('../program').
:- use_module('../reader', [span_at/4]).
:- use_module('../vetting', [vet_goal/2, vet_setup/2]).
:- use_module(reach).
:- use_module(rules, [define_rules/2, note_rules/1]).

%!  load_policy(+Module, +Trusted, +Traced:boolean, +Sources, -Reply) is det.
%
%   With Trusted = `inert` the program is only read. Where Traced, each goal
%   leaves its place in the global variable `relrl_place`, which is slow.

load_policy(Module, Trusted, Traced, Sources, Reply) :-
    add_note(Module, keeps_spans, true),
    ( Trusted == true -> true ; add_note(Module, guarded, true) ),
    load_program(Module, Sources, [], install_policy(Module, Trusted, Traced), Reply).

install_policy(Module, Trusted, Traced, Written, Summary) :-
    maplist(unqualified_item(Module), Written, Plain),
    exclude(is_skipped, Plain, Items),
    note_items(Module, Items),
    noted_predicates(Module, Indicators),
    maplist(must_be_supported(Module), Indicators),
    forall(member(Indicator, ['$drop'/1|Indicators]), dynamic(Module:Indicator)),
    note_rules(Module),
    findall(Clause, note(Module, step, step(_, item(Clause, _, _))), Steps),
    reached(Module, Steps, Reached),
    forall(member(Indicator, Reached), add_note(Module, reached, Indicator)),
    must_have_no_history(Module),
    declare_unknowns(Module),
    (   Trusted == inert
    ->  true
    ;   maplist(define(Module, Traced), Indicators),
        define_rules(Module, traced(Module, Traced)),
        vet(Module),
        forall(note(Module, table, Spec-Place), located(Place, table_plainly(Module, Spec))),
        run_directives(Module, is_script(Module))
    ),
    summary(Module, Summary).

%!  is_export(+Module) is semidet.
%
%   The program lists its state predicates, as an exported one does.

is_export(Module) :-
    defines(Module, relrl_state/1).

% All of a policy's files share one module, so their own module names mean nothing.
unqualified_item(Module, item(Written, Names0, Place), item(Term, Names, Place)) :-
    (   Written = (:- Goal0)
    ->  unqualified(Module, Goal0, Goal),
        Term = (:- Goal)
    ;   mapped_clause(unqualified(Module), unqualified(Module), Written, Clause),
        lambdas_in_place(Clause, Term)
    ),
    include(is_variable, Names0, Names).

is_variable(_ = Variable) :-
    var(Variable).

unqualified(Module, Term0, Term) :-
    (   \+ compound(Term0)
    ->  Term = Term0
    ;   Term0 = Own:Inner, atom(Own), ( Own == user ; note(Module, module, Own-_) )
    ->  unqualified(Module, Inner, Term)
    ;   compound_name_arguments(Term0, Name, Arguments0),
        maplist(unqualified(Module), Arguments0, Arguments),
        compound_name_arguments(Term, Name, Arguments)
    ).

% Tables are cleared when what they depend on changes, and no sooner.
is_skipped(item(Term, _, _)) :-
    (   subsumes_term((_ :- abolish_all_tables, fail), Term)
    ;   subsumes_term((:- initialization(_, main)), Term)
    ),
    !.

%!  is_script(+Module, +Goal) is semidet.
%
%   The directive is for running the file as a command.

is_script(Module, Goal) :-
    reached(Module, [(script :- Goal)], Reached),
    ( memberchk(halt/_, Reached) ; memberchk(main/0, Reached) ),
    !.

must_be_supported(Module, Indicator) :-
    place_of(Module, Indicator, File:Line),
    (   memberchk(Indicator, [term_expansion/_, goal_expansion/_])
    ->  refuse_at(File:Line, "~q is not supported in a policy", [Indicator])
    ;   \+ note(Module, dynamic, Indicator),
        note(Module, clause(Indicator), item(_, _, Other:Later)),
        Other \== File,
        ( note(Module, module, _-Other) ; note(Module, module, _-File) ),
        \+ ( note(Module, textual, Other) ; note(Module, textual, File) )
    ->  refuse_at(Other:Later, "~q is also defined at ~w:~w, and a policy's modules share their \c
                                names: rename one", [Indicator, File, Line])
    ;   true
    ).

must_have_no_history(Module) :-
    (   note(Module, reached, steps_ago/2), note(Module, dynamic, past_steps/1)
    ->  place_of(Module, steps_ago/2, Place),
        refuse_at(Place, "this policy asks about earlier steps, which a policy file is not told \c
                          of: load the saved agent, or train it with history=0", [])
    ;   true
    ).

% In a file that declares nothing, whatever is undefined is the world's to supply.
declare_unknowns(Module) :-
    findall(Body-Place, live_body(Module, Body, Place), Bodies),
    (   is_export(Module)
    ->  true
    ;   forall(( member(Body-Place, Bodies),
                 called(Module, Body, Goal),
                 nonvar(Goal),
                 \+ predicate_property(Module:Goal, defined)
               ),
               declare_unknown(Module, Goal, Place))
    ),
    must_be_known(Module, Bodies).

live_body(Module, Body, Place) :-
    note(Module, clause(Indicator), item(Clause, _, Place)),
    once(( Indicator == best_action/2 ; note(Module, reached, Indicator) )),
    clause_parts(Clause, _, Goals, _, _),
    member(Body, Goals).

declare_unknown(Module, Goal, Place) :-
    functor(Goal, Name, Arity),
    (   note(Module, unknown, Name/Arity-_)
    ->  true
    ;   located(Place, dynamic(Module:Name/Arity)),
        add_note(Module, unknown, Name/Arity-Place),
        (   note(Module, dynamic, _), \+ remembers(Module)
        ->  format(string(Cause), "unknown predicate ~q (if the world supplies it, \c
                                   declare it dynamic as you do the others)", [Name/Arity]),
            functor(Head, Name, Arity),
            assertz(Module:(Head :- throw(relrl(Place, Cause))))
        ;   true
        )
    ).

define(Module, Traced, Indicator) :-
    forall(note(Module, clause(Indicator), item(Written, _, Place)),
           located(Place, ( traced(Module, Traced, Place, Written, Clause),
                            assert_clause(Module, Clause)
                          ))),
    ( note(Module, dynamic, Indicator) -> true ; compile_predicates([Module:Indicator]) ).

traced(_, false, _, Clause, Clause).
traced(Module, true, Place, Written, Clause) :-
    mapped_clause(=, map_goals(announced(Module, Place), Module), Written, Clause).

announced(Module, Place, 0, Goal, (relrl_policy_loading:at(Place), Goal)) :-
    callable(Goal),
    Goal \== !,
    \+ predicate_property(Module:Goal, meta_predicate(_)).

:- public at/1.
:- multifile sandbox:safe_primitive/1.

at(Place) :-
    nb_setval(relrl_place, Place).

sandbox:safe_primitive(relrl_policy_loading:at(_)).

% Nothing else in the file is ever called.
vet(Module) :-
    vet_setup(Module, is_script(Module)),
    forall(( ( note(Module, entry, entry(_, _, Item)) ; note(Module, step, step(_, Item)) ),
             Item = item(Clause, _, Place),
             clause_parts(Clause, _, Goals, _, _),
             member(Goal, Goals)
           ),
           located(Place, vet_goal(Module, Goal))).

table_plainly(Module, Spec) :-
    indicators(Spec, [Name/Arity]),
    (   \+ defines(Module, Name/Arity)
    ->  refuse("~q is tabled, but has no clauses", [Name/Arity])
    ;   table(Module:Spec),
        add_note(Module, tabled, Name/Arity),
        functor(Head, Name, Arity),
        reached(Module, [(tabled :- Head)], Reached),
        forall(( member(Used, Reached), ( Used == unknown ; \+ is_static(Module, Used) ) ),
               add_note(Module, depends, Used-Head))
    ).

is_static(Module, Indicator) :-
    \+ note(Module, dynamic, Indicator),
    \+ note(Module, unknown, Indicator-_).

summary(Module, [Entries, Unknowns, Defined, Remembers, Draws]) :-
    findall([Kind, File, Line, Start, End],
            ( note(Module, entry, entry(_, Kind, item(Clause, _, File:Line))),
              span(Module, Clause, File:Line, Start-End)
            ),
            Entries),
    findall([Name, Arity, File, Line], note(Module, unknown, Name/Arity-(File:Line)), Unknowns),
    noted_predicates(Module, Indicators),
    findall([Name, Arity], member(Name/Arity, Indicators), Defined),
    ( remembers(Module) -> Remembers = 1 ; Remembers = 0 ),
    ( draws(Module) -> Draws = 1 ; Draws = 0 ).

span(Module, Clause, Place, Span) :-
    (   span_at(Module, Place, Written, Span),
        unqualified(Module, Written, Plain),
        Plain =@= Clause
    ->  true
    ;   once(span_at(Module, Place, _, Span))
    ).
