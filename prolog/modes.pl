:- module(relrl_modes,
          [ mode_limit/3,
            template_goal/2,
            template_literal/2,
            unmarked/2,
            expansions/3,
            marked/3,
            comparison/1,
            identity/1,
            candidate_limit/1
          ]).

/** <module> The syntax of modes

A _template_ is a test whose variables bear the marks `+`, `-` and `+-`.
*/

:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2, sub_var/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(errors).
:- use_module(notes, [note/3]).
:- use_module(program, [needed/3]).
:- use_module(vetting, [vet_goal/2]).

:- op(200, fy, +-).
:- op(200, fy, #).

%!  candidate_limit(-Count) is det.
%
%   The most tests that a bias may offer at one node.

candidate_limit(20_000).

%!  mode_limit(+Mode, -Limit, -Template) is det.
%
%   Limit is the most uses on a path, or `none`.

mode_limit(Mode, Limit, Template) :-
    (   nonvar(Mode), Mode = Limit0:Template
    ->  (   integer(Limit0), Limit0 > 0
        ->  Limit = Limit0
        ;   refuse("in rmode(N: Test), N must be a positive whole number", [])
        )
    ;   compound(Mode), arg(1, Mode, First), nonvar(First), First = Count:_, integer(Count),
        \+ Mode = #(_, _)
    ->  refuse("in rmode(N: Test), a Test with an operator goes in parentheses", [])
    ;   Limit = none,
        Template = Mode
    ).

%!  marked(@Term, -Mark, -Variable) is semidet.
%
%   Variable is unbound, or was already given its place in a test.

marked(Term, Mark, Variable) :-
    compound(Term),
    compound_name_arguments(Term, Mark, [Variable]),
    memberchk(Mark, [+, -, +-]),
    ( var(Variable) ; Variable = '$v'(_) ; Variable = '$l'(_) ),
    !.

%!  comparison(@Goal) is semidet.

comparison(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [<, >, =<, >=, =:=, =\=]).

%!  identity(@Goal) is semidet.

identity(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [=, \=, ==, \==, dif]).

%!  unmarked(+Template, -Goal) is det.

unmarked(Term, Variable) :-
    marked(Term, _, Variable),
    !.
unmarked(Term, Plain) :-
    compound(Term),
    !,
    compound_name_arguments(Term, Name, Arguments),
    maplist(unmarked, Arguments, Plains),
    compound_name_arguments(Plain, Name, Plains).
unmarked(Term, Term).

%!  template_goal(+Template, -Goal) is nondet.
%
%   Goal is one of the goals that using Template will run.

template_goal(Template, Goal) :-
    (   subsumes_term(#(_:_, _), Template)
    ->  Template = #(_:Generator, Inner),
        ( unmarked(Generator, Goal) ; template_goal(Inner, Goal) )
    ;   subsumes_term((_, _), Template)
    ->  Template = (Left, Right),
        ( template_goal(Left, Goal) ; template_goal(Right, Goal) )
    ;   callable(Template), \+ marked(Template, _, _), \+ is_list(Template)
    ->  forall(template_literal(Template, Literal), must_mark_variables(Literal)),
        unmarked(Template, Goal)
    ;   refuse("~p is not a test", [Template])
    ).

must_mark_variables(Literal) :-
    (   \+ comparison(Literal), Literal \= (_ is _),
        compound(Literal),
        arg(_, Literal, Argument),
        compound(Argument),
        compound_name_arguments(Argument, Mark, [Name]),
        memberchk(Mark, [+, -, +-, #]),
        atom(Name)
    ->  refuse("~w~q: a mark goes on a variable, as in +X, and # stands alone or before a list. \c
                Types are declared with state/1 and type/1", [Mark, Name])
    ;   true
    ).

%!  template_literal(+Template, -Literal) is nondet.

template_literal(Template, Literal) :-
    callable(Template),
    (   ( Template = (Left, Right) ; Template = (Left ; Right) )
    ->  ( template_literal(Left, Literal) ; template_literal(Right, Literal) )
    ;   Template = (\+ Inner)
    ->  template_literal(Inner, Literal)
    ;   Literal = Template
    ).

%!  expansions(+Module, +Template, -Expansions:list(pair)) is det.
%
%   Spells out `#[a, b]` and `#(C: Goal, Test)`. Each expansion is
%   Template-Generators: a generator C:Goal that depends on the state or on the
%   test's variables has to wait for data.

expansions(Module, Template, Expansions) :-
    candidate_limit(Most),
    Over is Most + 1,
    inference_limit(Limit),
    bounded(Limit, findall(Expanded-Waiting,
                           limit(Over, expand(Module, Template, Expanded, Waiting, [])),
                           Expansions)),
    (   length(Expansions, Over)
    ->  refuse("this mode gives more than ~D candidate tests", [Most])
    ;   true
    ).

expand(_, Term, Term) -->
    { \+ compound(Term) },
    !.
expand(_, #(Constants), Constant) -->
    { is_list(Constants) },
    !,
    { member(Constant, Constants) }.
expand(Module, #(Generator, Test), Expanded) -->
    { nonvar(Generator), Generator = Constant:Goal },
    !,
    (   { note(Module, inert, true) ; needs_data(Module, Constant, Goal, Test) }
    ->  [Constant:Goal]
    ;   { vet_goal(Module, Goal), call(Module:Goal) }
    ),
    expand(Module, Test, Expanded).
expand(Module, Term, Expanded) -->
    { compound_name_arguments(Term, Name, Arguments) },
    foldl(expand(Module), Arguments, Parts),
    { compound_name_arguments(Expanded, Name, Parts) }.

needs_data(_, Constant, Goal, Test) :-
    term_variables(Goal, Variables),
    member(Variable, Variables),
    \+ sub_var(Variable, Constant),
    sub_var(Variable, Test),
    !.
needs_data(Module, _, Goal, _) :-
    needed(Module, [Goal], Indicators),
    (   Term = Goal
    ;   member(Indicator, Indicators),
        note(Module, clause(Indicator), item(Term, _, _))
    ),
    sub_term(Part, Term),
    callable(Part),
    functor(Part, Name, _, _),
    note(Module, state, Name/_),
    !.
