:- module(relrl_export,
          [background_text/4, qualifier/4, print_clause/2, text_terms/2, defined_by/2]).

/** <module> The part of a bias that an exported program needs
*/

:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(listing), [portray_clause/3]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_term/2]).
:- use_module(answer_order, [with_sorted_answers/3]).
:- use_module(calls, [called/3]).
:- use_module(errors, [refuse/2, refuse_at/3]).
:- use_module(goals, [open_tests/3, without_equalities/4]).
:- use_module(lambdas, [clause_with_lambdas_first/3]).
:- use_module(names, [hook/1, relied_on/1, type_test/1]).
:- use_module(notes, [note/3]).
:- use_module(program,
              [ clause_calls/3, clause_parts/5, defines/2, indicators/2, needed/3,
                noted_predicates/2, place_of/3
              ]).

%!  background_text(+Module, +Bodies:list, +Sections:list(string), -Reply) is det.
%
%   Each body is a list of tests, and Sections is the rest of the program. Reply is
%   [Declarations, Rules, Tabled]: two texts, and whether anything is tabled.

background_text(Module, Bodies, Sections, [Declarations, Rules, Tabled]) :-
    maplist(printed_goals(Module), Bodies, Lists),
    findall(Goal, note(Module, directive, Goal-_), Directives),
    append([Directives|Lists], Goals),
    maplist(text_terms, Sections, Nested),
    append(Nested, Terms),
    required(Module, Goals, Terms, Indicators),
    maplist(must_be_exportable(Module), Indicators),
    must_be_apart(Module, Indicators, Terms),
    with_output_to(string(Declarations), ( libraries(Module, Terms), declarations(Module) )),
    with_output_to(string(Rules),
                   ( maplist(predicate(Module), Indicators),
                     forall(member(Goal, Directives), rule(Module, (:- Goal), []))
                   )),
    (   ( member(Indicator, Indicators), table_of(Module, Indicator, _)
        ; memberchk((:- table(_)), Terms)
        )
    ->  Tabled = 1
    ;   Tabled = 0
    ).

printed_goals(Module, Tests, Goals) :-
    open_tests(_, Tests, Goals0),
    without_equalities(Module, [], Goals0, Goals).

%!  text_terms(+Text, -Terms) is det.

text_terms(Text, Terms) :-
    setup_call_cleanup(open_string(Text, In), stream_terms(In, Terms), close(In)).

stream_terms(In, Terms) :-
    read_term(In, Term, [module(system)]),
    ( Term == end_of_file -> Terms = [] ; Terms = [Term|More], stream_terms(In, More) ).

% A goal that is built at run time could be any of the rules.
required(Module, Goals, Terms, Indicators) :-
    findall(Bodies,
            ( member(Term, Terms),
              clause_parts(Term, Head, Bodies, _, _),
              functor(Head, Name, _),
              \+ sub_atom(Name, 0, _, _, relrl_)
            ),
            Called),
    needed(Module, [Goals, Called], Named),
    (   (   member(Goal, Goals), called(Module, Goal, Unknown)
        ;   member(Indicator, Named),
            note(Module, clause(Indicator), item(Clause, _, _)),
            clause_calls(Module, Clause, Unknown)
        ),
        var(Unknown)
    ->  noted_predicates(Module, Indicators)
    ;   Indicators = Named
    ).

must_be_exportable(Module, Indicator) :-
    (   ( hook(Indicator) ; relied_on(Indicator) ; type_test(Indicator) )
    ->  place_of(Module, Indicator, Place),
        refuse_at(Place, "~q has a meaning of its own in plain swipl, so this rule cannot be \c
                          exported: choose another name", [Indicator])
    ;   note(Module, clause(Indicator), item(Clause, _, Place)),
        clause_calls(Module, Clause, Goal),
        nonvar(Goal),
        inspects(Goal, Subject),
        \+ own_dynamic(Module, Subject)
    ->  functor(Goal, Name, Arity),
        refuse_at(Place, "this rule cannot be exported: ~q would see other clauses in plain swipl \c
                          than it does here. Use it only on a predicate of your own that is \c
                          declared dynamic", [Name/Arity])
    ;   true
    ).

% The engine keeps states and rules under other names.
inspects(Goal, Subject) :-
    Goal =.. [Name, Subject|_],
    memberchk(Name, [ clause, assert, asserta, assertz, retract, retractall, current_predicate,
                      predicate_property
                    ]),
    predicate_property(system:Goal, defined).

own_dynamic(Module, Subject) :-
    callable(Subject),
    clause_parts(Subject, Head, _, _, _),
    callable(Head),
    functor(Head, Name, Arity),
    \+ note(Module, state, Name/Arity),
    ( note(Module, dynamic, Name/Arity) -> true ; \+ defines(Module, Name/Arity) ).

must_be_apart(Module, Indicators, Terms) :-
    forall(( member(Term, Terms),
             defined_by(Term, Indicator),
             (   memberchk(Indicator, Indicators)
             ;   note(Module, state, Indicator)
             ;   note(Module, dynamic, Indicator)
             )
           ),
           ( ( place_of(Module, Indicator, File:Line) -> Where = File:Line
             ; once(note(Module, source, Where))
             ),
             refuse("~w: the exported program defines ~q itself: choose another name",
                    [Where, Indicator])
           )).

%!  defined_by(+Term, -Indicator) is nondet.

defined_by((:- Directive), Indicator) :-
    !,
    Directive = dynamic(Specs),
    indicators(Specs, Indicators),
    member(Indicator, Indicators).
defined_by(Clause, Name/Arity) :-
    clause_parts(Clause, Head, _, _, _),
    functor(Head, Name, Arity).

%!  qualifier(+Module, +Name, +Arity, -Library) is det.
%
%   Library is the module of Prolog's predicate if the bias has its own, else ''.

qualifier(Module, Name, Arity, Library) :-
    (   ( defines(Module, Name/Arity) ; note(Module, state, Name/Arity)
        ; note(Module, dynamic, Name/Arity)
        )
    ->  functor(Head, Name, Arity),
        predicate_property(relrl_libraries:Head, implementation_module(Home)),
        ( exists_source(library(Home)) -> Library = Home ; Library = system )
    ;   Library = ''
    ).

:- set_module(relrl_libraries:base(system)).

% Until its library is loaded, lists:member/2 would fall back on the program's member/2.
libraries(Module, Terms) :-
    findall(Library,
            ( (   member(Term, Terms)
              ;   note(Module, clause(_), item(Clause, _, _)),
                  with_sorted_answers(Module, Clause, Term)
              ),
              sub_term(Part, Term),
              subsumes_term(_:_, Part),
              Part = Library:Goal,
              atom(Library), callable(Goal), Library \== system,
              exists_source(library(Library))
            ),
            Repeated),
    sort(Repeated, Libraries),
    forall(member(Library, Libraries), format(":- use_module(library(~q), []).~n", [Library])).

declarations(Module) :-
    forall(( note(Module, preamble, Directive), Directive \= op(_, _, _) ),
           ( import(Module, Directive, Import), format(":- ~q.~n", [Import]) )),
    findall(Text,
            ( ( note(Module, state, Name/Arity) ; note(Module, dynamic, Name/Arity) ),
              (   (   current_op(_, _, Module:Name)
                  ;   sub_atom(Name, 0, 1, _, First), char_type(First, punct)
                  )
              ->  Format = "(~q)/~d"
              ;   Format = "~q/~d"
              ),
              format(string(Text), Format, [Name, Arity])
            ),
            Texts),
    (   Texts == []
    ->  true
    ;   atomic_list_concat(Texts, ', ', List),
        format(":- dynamic ~w.~n", [List])
    ).

% What the bias defines for itself is not imported.
import(Module, use_module(File), use_module(File, except(Own))) :-
    absolute_file_name(File, Path, [file_type(prolog), access(read)]),
    source_file_property(Path, module(Library)),
    module_property(Library, exports(Exports)),
    findall(Indicator, ( note(Module, overridden, Indicator), memberchk(Indicator, Exports) ), Own),
    Own \== [],
    !.
import(Module, use_module(File, Listed), use_module(File, Imports)) :-
    is_list(Listed),
    !,
    exclude(note(Module, overridden), Listed, Imports).
import(_, Directive, Directive).

table_of(Module, Indicator, Spec) :-
    note(Module, table, Spec-_),
    indicators(Spec, [Indicator]).

predicate(Module, Indicator) :-
    nl,
    forall(table_of(Module, Indicator, Spec), print_clause((:- table(Spec)), [])),
    forall(note(Module, clause(Indicator), item(Clause, Names, _)), rule(Module, Clause, Names)).

rule(Module, Clause0, Names) :-
    with_sorted_answers(Module, Clause0, Clause1),
    clause_with_lambdas_first(Module, Clause1, Clause),
    print_clause(Clause, Names).

%!  print_clause(+Clause, +Names) is det.
%
%   The user's names are kept, except those that would make swipl warn.

print_clause(Clause, Names0) :-
    include(well_named(Clause), Names0, Names1),
    term_variables(Clause, Variables),
    exclude(occurs_once(Clause), Variables, Shared),
    foldl(ensure_name, Shared, Names1, Names),
    portray_clause(current_output, Clause, [variable_names(Names), module(system)]).

well_named(Clause, Name = Variable) :-
    \+ sub_atom(Name, 0, _, _, '_'),
    \+ occurs_once(Clause, Variable).

occurs_once(Clause, Variable) :-
    occurrences_of_var(Variable, Clause, 1).

ensure_name(Variable, Names0, Names) :-
    (   member(_ = Other, Names0), Other == Variable
    ->  Names = Names0
    ;   between(1, inf, Number),
        atom_concat('V', Number, Name),
        \+ memberchk(Name = _, Names0)
    ->  Names = [Name = Variable|Names0]
    ).
