:- module(relrl_export, [background_text/3]).

/** <module> The part of a bias that an exported program needs
*/

:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(listing), [portray_clause/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(goals, [open_tests/3, without_equalities/4]).
:- use_module(notes, [note/3]).
:- use_module(program, [defines/2, indicators/2, needed/3]).

%!  background_text(+Module, +Bodies:list, -Reply) is det.
%
%   Each body is a list of tests. Reply is [Declarations, Rules, Tabled,
%   Overridden]: two texts, whether any rule is tabled, and whether the user
%   has a member/2 of their own.

background_text(Module, Bodies, [Declarations, Rules, Tabled, Overridden]) :-
    maplist(printed_goals(Module), Bodies, Goals),
    findall(Goal, note(Module, directive, Goal-_), Directives),
    needed(Module, [Goals, Directives], Indicators),
    with_output_to(string(Declarations), declarations(Module)),
    with_output_to(string(Rules),
                   ( maplist(predicate(Module), Indicators),
                     forall(member(Goal, Directives), print_clause((:- Goal), []))
                   )),
    ( member(Indicator, Indicators), table_of(Module, Indicator, _) -> Tabled = 1 ; Tabled = 0 ),
    (   ( defines(Module, member/2) ; note(Module, state, member/2) )
    ->  Overridden = 1
    ;   Overridden = 0
    ).

printed_goals(Module, Tests, Goals) :-
    open_tests(_, Tests, Goals0),
    without_equalities(Module, [], Goals0, Goals).

declarations(Module) :-
    forall(( note(Module, preamble, Directive), Directive \= op(_, _, _) ),
           format(":- ~q.~n", [Directive])),
    findall(Text,
            ( ( note(Module, state, Name/Arity) ; note(Module, dynamic, Name/Arity) ),
              ( current_op(_, _, Name) -> Format = "(~q)/~d" ; Format = "~q/~d" ),
              format(string(Text), Format, [Name, Arity])
            ),
            Texts),
    (   Texts == []
    ->  true
    ;   atomic_list_concat(Texts, ', ', List),
        format(":- dynamic ~w.~n", [List])
    ).

table_of(Module, Indicator, Spec) :-
    note(Module, table, Spec-_),
    indicators(Spec, [Indicator]).

predicate(Module, Indicator) :-
    nl,
    forall(table_of(Module, Indicator, Spec), print_clause((:- table(Spec)), [])),
    forall(note(Module, clause(Indicator), item(Clause, Names, _)), print_clause(Clause, Names)).

% The user's names are kept, except those that would make swipl warn.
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
