:- use_module(library(plunit)).
:- use_module('../../prolog/bias', [load_bias/4]).
:- use_module('../../prolog/memory', [about_state/3, enumerable/4]).

:- load_bias(sample,
             [ source(sample,
                      "state(on(block, block)). state(red(block)).
                       same(X, X).
                       above(X, Y) :- on(X, Y).
                       above(X, Y) :- on(X, Z), above(Z, Y).
                       plain(X) :- on(X, _), \\+ red(X).
                       clear(X) :- \\+ on(_, X).
                       first(X) :- red(X), !.
                       chosen(X) :- ( red(X) -> true ; on(X, _) ).
                       either(X) :- ( red(X) ; on(X, _) ).
                       half(X) :- ( red(X) ; on(_, _) ).
                       rmode(red(+X)).",
                      [])
             ],
             true, _).

:- begin_tests(memory).

test(only_rules_that_lose_no_answer_are_enumerable, Names == [red, plain, either]) :-
    findall(Name,
            ( member(Name, [red, plain, clear, first, chosen, either, half]),
              Goal =.. [Name, '$v'(0)],
              enumerable(sample, Goal, ['$v'(0)], 1)
            ),
            Names).

test(recursion_is_enumerable) :-
    enumerable(sample, above('$v'(0), '$v'(1)), ['$v'(0), '$v'(1)], 1).

test(a_fact_has_to_come_first, Flags == [1, 0]) :-
    X = '$v'(0),
    findall(Flag,
            ( member(Goal, [(red(X), clear(X)), (clear(X), red(X))]),
              enumerable(sample, Goal, [X], Flag)
            ),
            Flags).

test(a_rule_is_about_the_state_if_it_reaches_a_fact, Flags == [1, 1, 0, 0]) :-
    findall(Flag,
            ( member(Goal, [red(a), clear(a), same(a, b), 1 < 2]), about_state(sample, Goal, Flag) ),
            Flags).

:- end_tests(memory).
