:- module(relrl_vetting, [vet_program/1, vet_setup/2, vet_goal/2]).

/** <module> SWI-Prolog's sandbox, for programs that come from a saved file

These predicates do nothing in a module that is trusted.
*/

:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- autoload(library(sandbox), [safe_goal/1]).
:- use_module(errors, [located/2, refuse/2]).
:- use_module(notes, [add_note/3, note/3]).
:- use_module(program, [needed/3, place_of/3]).

:- meta_predicate vet_setup(+, 1).

%!  vet_program(+Module) is det.

vet_program(Module) :-
    ( \+ note(Module, guarded, true) ; note(Module, inert, true) ),
    !.
vet_program(Module) :-
    vet_setup(Module, var),
    findall(Indicator, note(Module, clause(Indicator), _), Repeated),
    sort(Repeated, Indicators),
    forall(member(Indicator, Indicators), vet_predicate(Module, Indicator)).

%!  vet_setup(+Module, :Skipped) is det.
%
%   Vets the tables, and the directives that are not Skipped.

vet_setup(Module, Skipped) :-
    forall(( note(Module, directive, Goal-Place), \+ call(Skipped, Goal) ),
           located(Place, vet_goal(Module, Goal))),
    forall(( note(Module, table, Spec-Place), aggregator(Spec, Goal) ),
           located(Place, vet_goal(Module, Goal))).

% A moded table calls the predicate that it names.
aggregator(Spec, Goal) :-
    sub_term(Mode, Spec),
    compound(Mode),
    ( Mode = lattice(Named), Arity = 3 ; Mode = po(Named), Arity = 2 ),
    (   ( Named = Name/_ ; Named = Name ), atom(Name)
    ->  functor(Goal, Name, Arity)
    ;   Goal = call(_)
    ).

% A helper that calls its argument cannot be judged alone: its callers are.
vet_predicate(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    place_of(Module, Name/Arity, Place),
    (   catch(( safe_goal(Module:Head), fail ), error(Formal, _), true),
        Formal == instantiation_error,
        has_caller(Module, Name/Arity)
    ->  true
    ;   located(Place, vet_goal(Module, Head))
    ).

has_caller(Module, Indicator) :-
    note(Module, clause(Other), item(Clause, _, _)),
    Other \== Indicator,
    needed(Module, [Clause], Indicators),
    memberchk(Indicator, Indicators).

%!  vet_goal(+Module, +Goal) is det.

vet_goal(Module, _) :-
    \+ note(Module, guarded, true),
    !.
vet_goal(Module, Goal) :-
    variant_sha1(Goal, Hash),
    (   note(Module, Hash, vetted)
    ->  true
    ;   catch(\+ \+ safe_goal(Module:Goal), error(Formal, _), unsafe(Formal)),
        add_note(Module, Hash, vetted)
    ).

unsafe(Formal) :-
    (   Formal = permission_error(_, _, Qualified),
        strip_module(Qualified, _, Goal),
        callable(Goal)
    ->  functor(Goal, Name, Arity),
        format(string(Cause), "it calls ~q", [Name/Arity])
    ;   Formal = existence_error(_, Qualified),
        strip_module(Qualified, _, Goal)
    ->  format(string(Cause), "it calls the unknown ~q", [Goal])
    ;   Cause = "it calls a goal that is only known at run time"
    ),
    refuse("the program does not pass SWI-Prolog's sandbox: ~w. \c
            If you trust the file, load it with trust=True (--trust), \c
            or trusted=True for a Policy", [Cause]).
