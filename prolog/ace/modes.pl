:- module(relrl_ace_modes, [bias_declaration/2]).

/** <module> ACE's modes in the bias language

The two differ little. In ACE an unmarked variable comes into scope, as if it
were marked `-`, and generators of constants carry sample sizes.
*/

:- use_module(library(apply), [foldl/5]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module('../errors', [refuse/2]).

:- op(200, fy, #).

%!  bias_declaration(+Setting, -Declaration) is semidet.
%
%   Fails if Setting does not describe the tests.

bias_declaration(rmode(Mode), rmode(Translated)) :-
    (   nonvar(Mode), Mode = Limit:Test
    ->  Translated = Limit:Template
    ;   Test = Mode, Translated = Template
    ),
    template(Test, Template, [], _).
bias_declaration(lookahead(First, Second), lookahead(First, Template)) :-
    template(Second, Template, First, _).
bias_declaration(max_lookahead(Depth), max_lookahead(Depth)).

% The state is a term that holds the variables met so far.
template(Test, Test, Met, Met) :-
    \+ compound(Test),
    !.
template((Left0, Right0), (Left, Right), Met0, Met) :-
    !,
    template(Left0, Left, Met0, Met1),
    template(Right0, Right, Met1, Met).
template(#(Sized:Generator, Test), Template, Met0, Met) :-
    !,
    ( subsumes_term(_*_*_, Sized) -> Sized = _*_*Constant ; Constant = Sized ),
    (   subsumes_term(threshold(_, _, _), Generator), var(Constant)
    ->  Constant = (#),
        Template = Inner
    ;   Template = #(Constant:Generator, Inner)
    ),
    template(Test, Inner, Constant-Met0, Met).
template(not(Test), \+ Test, Met, Met) :-
    !.
template(Test, Test, Met, Test-Met) :-
    predicate_property(Test, meta_predicate(_)),
    !.
template(Test, Template, Met0, Met) :-
    compound_name_arguments(Test, Name, Arguments),
    foldl(argument, Arguments, Marked, Met0, Met),
    compound_name_arguments(Template, Name, Marked).

argument(Argument, Marked, Met, Argument-Met) :-
    (   var(Argument), \+ sub_var(Argument, Met)
    ->  Marked = -Argument
    ;   subsumes_term(\(_), Argument)
    ->  refuse("the mark \\X is not supported: write -X, and X \\== Y where they must differ", [])
    ;   Marked = Argument
    ).
