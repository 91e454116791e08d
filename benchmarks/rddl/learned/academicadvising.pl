% Learned by relrl-logic's FittedAgent in 150 episodes (7,290 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 29.8 of an episode's return, and
% random choices 312.

:- use_module(library(lists), []).
:- dynamic passed/1, taken/1, chosen_takeCourse/1, 'PREREQ'/2, 'PRIOR_PROB_PASS_NO_PREREQ'/2, 'PRIOR_PROB_PASS'/2, 'PROGRAM_REQUIREMENT'/1, 'COURSE_COST'/2, 'COURSE_RETAKE_COST'/2, 'PROGRAM_INCOMPLETE_PENALTY'/1, course/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Tables made in another state would be stale.
best_action(_, _) :-
    abolish_all_tables,
    fail.
% Rule 1
% 166 situations
best_action(Actions, takeCourse(Course1)) :-
    order_by([asc(Count2)],
        ( member(takeCourse(Course1), Actions),
          \+ taken(Course1),
          count_inverse_PREREQ_passed(Course1, Count1),
          Count1 > 1,
          taken_along_PREREQ(Course1),
          'PREREQ'(Course1, Course2),
          \+ 'PROGRAM_REQUIREMENT'(Course2),
          count_PREREQ(Course1, Count2)
        )),
    !.
% Rule 2
% 211 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([desc(Count2)],
        ( member(takeCourse(Course), Actions),
          \+ taken_along_inverse_PREREQ(Course),
          \+ 'PREREQ'(_, Course),
          \+ (count_PREREQ_PREREQ(Course, Count1), Count1 > 4),
          count_PREREQ_not_passed(Course, Count2)
        )),
    !.
% Rule 3
% 382 situations
best_action(Actions, takeCourse(Course1)) :-
    member(takeCourse(Course1), Actions),
    \+ passed(Course1),
    'PROGRAM_REQUIREMENT_along_PREREQ'(Course1),
    \+ ('PREREQ'(Course2, Course1), \+ passed(Course2)),
    !.
% Rule 4
% 78 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([desc(Count)],
        ( member(takeCourse(Course), Actions),
          \+ taken(Course),
          inverse_PREREQ_steps_to_PROGRAM_REQUIREMENT(Course, Count)
        )),
    !.
% Rule 5
% 12 situations
best_action(Actions, noop) :-
    member(noop, Actions),
    \+ (passed_count(Count), Count > 9),
    \+ chosen_takeCourse(_),
    !.
% Rule 6
% 44 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([desc(Count1), asc(Count2)],
        ( member(takeCourse(Course), Actions),
          not_passed_along_PREREQ(Course),
          count_inverse_PREREQ_not_PREREQ_arg2(Course, Count1),
          count_PREREQ_not_passed(Course, Count2)
        )),
    !.
% Rule 7
% 13 situations
best_action(Actions, noop) :-
    member(noop, Actions),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

:- (table'PREREQ_chain'/2).
'PREREQ_chain'(X, Y) :-
    'PREREQ'(X, Y).
'PREREQ_chain'(X, Y) :-
    'PREREQ_chain'(X, Z),
    'PREREQ'(Z, Y).

:- (table passed_along_PREREQ/1).
passed_along_PREREQ(X) :-
    passed(X).
passed_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    passed_along_PREREQ(Y).

:- (table taken_along_PREREQ/1).
taken_along_PREREQ(X) :-
    taken(X).
taken_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    taken_along_PREREQ(Y).

:- (table chosen_takeCourse_along_PREREQ/1).
chosen_takeCourse_along_PREREQ(X) :-
    chosen_takeCourse(X).
chosen_takeCourse_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    chosen_takeCourse_along_PREREQ(Y).

:- (table'PROGRAM_REQUIREMENT_along_PREREQ'/1).
'PROGRAM_REQUIREMENT_along_PREREQ'(X) :-
    'PROGRAM_REQUIREMENT'(X).
'PROGRAM_REQUIREMENT_along_PREREQ'(X) :-
    'PREREQ'(X, Y),
    'PROGRAM_REQUIREMENT_along_PREREQ'(Y).

:- (table passed_along_inverse_PREREQ/1).
passed_along_inverse_PREREQ(X) :-
    passed(X).
passed_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    passed_along_inverse_PREREQ(Y).

:- (table taken_along_inverse_PREREQ/1).
taken_along_inverse_PREREQ(X) :-
    taken(X).
taken_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    taken_along_inverse_PREREQ(Y).

:- (table chosen_takeCourse_along_inverse_PREREQ/1).
chosen_takeCourse_along_inverse_PREREQ(X) :-
    chosen_takeCourse(X).
chosen_takeCourse_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    chosen_takeCourse_along_inverse_PREREQ(Y).

:- (table'PROGRAM_REQUIREMENT_along_inverse_PREREQ'/1).
'PROGRAM_REQUIREMENT_along_inverse_PREREQ'(X) :-
    'PROGRAM_REQUIREMENT'(X).
'PROGRAM_REQUIREMENT_along_inverse_PREREQ'(X) :-
    'PREREQ'(Y, X),
    'PROGRAM_REQUIREMENT_along_inverse_PREREQ'(Y).

:- (table not_passed_along_PREREQ/1).
not_passed_along_PREREQ(X) :-
    \+ passed(X).
not_passed_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    not_passed_along_PREREQ(Y).

:- (table not_taken_along_PREREQ/1).
not_taken_along_PREREQ(X) :-
    \+ taken(X).
not_taken_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    not_taken_along_PREREQ(Y).

:- (table not_PROGRAM_REQUIREMENT_along_PREREQ/1).
not_PROGRAM_REQUIREMENT_along_PREREQ(X) :-
    \+ 'PROGRAM_REQUIREMENT'(X).
not_PROGRAM_REQUIREMENT_along_PREREQ(X) :-
    'PREREQ'(X, Y),
    not_PROGRAM_REQUIREMENT_along_PREREQ(Y).

:- (table not_passed_along_inverse_PREREQ/1).
not_passed_along_inverse_PREREQ(X) :-
    \+ passed(X).
not_passed_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    not_passed_along_inverse_PREREQ(Y).

:- (table not_taken_along_inverse_PREREQ/1).
not_taken_along_inverse_PREREQ(X) :-
    \+ taken(X).
not_taken_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    not_taken_along_inverse_PREREQ(Y).

:- (table not_PROGRAM_REQUIREMENT_along_inverse_PREREQ/1).
not_PROGRAM_REQUIREMENT_along_inverse_PREREQ(X) :-
    \+ 'PROGRAM_REQUIREMENT'(X).
not_PROGRAM_REQUIREMENT_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    not_PROGRAM_REQUIREMENT_along_inverse_PREREQ(Y).

:- (table inverse_PREREQ_steps_to_PROGRAM_REQUIREMENT(_, min)).
inverse_PREREQ_steps_to_PROGRAM_REQUIREMENT(X, 0) :-
    'PROGRAM_REQUIREMENT'(X).
inverse_PREREQ_steps_to_PROGRAM_REQUIREMENT(X, N) :-
    inverse_PREREQ_steps_to_PROGRAM_REQUIREMENT(Y, M),
    'PREREQ'(Y, X),
    N is M+1.

count_PREREQ(X, N) :-
    aggregate_all(count, 'PREREQ'(X, _), N).

count_PREREQ_PREREQ(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(X, Y),
                    once('PREREQ'(Y, _))
                  ),
                  N).

count_inverse_PREREQ_passed(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(Y, X),
                    passed(Y)
                  ),
                  N).

count_PREREQ_not_passed(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(X, Y),
                    \+ passed(Y)
                  ),
                  N).

count_inverse_PREREQ_not_PREREQ_arg2(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(Y, X),
                    \+ 'PREREQ'(_, Y)
                  ),
                  N).

passed_count(N) :-
    aggregate_all(count, passed(_), N).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state([passed(_), taken(_), chosen_takeCourse(_), 'PREREQ'(_,_),
             'PRIOR_PROB_PASS_NO_PREREQ'(_,_), 'PRIOR_PROB_PASS'(_,_),
             'PROGRAM_REQUIREMENT'(_), 'COURSE_COST'(_,_), 'COURSE_RETAKE_COST'(_,_),
             'PROGRAM_INCOMPLETE_PENALTY'(_), course(_)]).
:- dynamic relrl_spelling/2.

% Facts are tried in the alphabetical order of their text, as they were in training.
relrl_in_state(Facts, Goal) :-
    findall(Text-Own, (lists:member(F, Facts), relrl_goal(F, Own), relrl_text(F, Text)), Pairs),
    sort(Pairs, Sorted),
    relrl_state(Patterns),
    setup_call_cleanup(
        abolish_all_tables,
        snapshot(( findall(_, (lists:member(Old, Patterns), retractall(Old)), _),
                   findall(_, (lists:member(_-New, Sorted), assertz(New)), _),
                   findall(Goal, Goal, Answers) )),
        abolish_all_tables),
    lists:member(Goal, Answers).

relrl_goal(Fact, Goal) :-
    ( relrl_spelling(Fact, Own) -> Goal = Own ; \+ relrl_spelling(_, Fact), Goal = Fact ),
    (   relrl_state(Patterns), lists:member(Goal, Patterns)
    ->  true
    ;   Goal \= _:_, predicate_property(Goal, dynamic), \+ clause(Goal, _)
    ).

relrl_text(Term, Text) :-
    (   compound(Term), Term \= [_|_]
    ->  Term =.. [Name|Parts],
        findall(T, (lists:member(Part, Parts), relrl_text(Part, T)), Texts),
        relrl_text(Name, Front),
        system:atomic_list_concat(Texts, ',', Inner),
        system:format(string(Text), "~w(~w)", [Front, Inner])
    ;   atom(Term), atom_codes(Term, Codes), Codes = [First|_],
        ( First < 0'a ; First > 0'z ; lists:max_list(Codes, Last), Last > 127 )
    ->  system:format(string(Text), "'~w'", [Term])
    ;   system:format(string(Text), "~q", [Term])
    ).
