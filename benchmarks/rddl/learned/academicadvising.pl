% Learned by relrl-logic's FittedAgent in 150 episodes (7,289 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 21.2 of an episode's return, and
% random choices 307.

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
% 2 situations
best_action(Actions, takeCourse(Course1)) :-
    member(takeCourse(Course1), Actions),
    \+ taken(_),
    count_PREREQ_not_chosen_takeCourse(Course1, Count),
    Count > 2,
    'PREREQ'(Course2, Course1),
    \+ 'PROGRAM_REQUIREMENT'(Course2),
    'PREREQ'(Course1, Course3),
    \+ 'PREREQ'(Course3, _),
    !.
% Rule 2
% 139 situations
best_action(Actions, takeCourse(Course)) :-
    member(takeCourse(Course), Actions),
    \+ taken_along_inverse_PREREQ(Course),
    \+ (count_PREREQ_PROGRAM_REQUIREMENT(Course, Count), Count > 1),
    \+ 'PREREQ'(_, Course),
    !.
% Rule 3
% 152 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([asc(Count3)],
        ( member(takeCourse(Course), Actions),
          \+ taken(Course),
          count_PREREQ_not_chosen_takeCourse(Course, Count1),
          Count1 > 2,
          passed_count(Count2),
          Count2 > 1,
          'PROGRAM_REQUIREMENT_along_PREREQ'(Course),
          count_inverse_PREREQ_not_passed(Course, Count3)
        )),
    !.
% Rule 4
% 87 situations
best_action(Actions, takeCourse(Course1)) :-
    member(takeCourse(Course1), Actions),
    taken_count(Count),
    Count > 2,
    'PROGRAM_REQUIREMENT'(Course1),
    \+ ('PREREQ'(Course1, Course2), 'PREREQ'(Course2, _)),
    \+ taken(Course1),
    not_PROGRAM_REQUIREMENT_along_PREREQ(Course1),
    !.
% Rule 5
% 137 situations
best_action(Actions, takeCourse(Course1)) :-
    member(takeCourse(Course1), Actions),
    \+ passed_along_PREREQ(Course1),
    \+ not_PROGRAM_REQUIREMENT_along_PREREQ(Course1),
    \+ ('PREREQ'(Course2, Course1), \+ passed(Course2)),
    !.
% Rule 6
% 249 situations
best_action(Actions, takeCourse(Course1)) :-
    order_by([desc(Count)],
        ( member(takeCourse(Course1), Actions),
          \+ passed(Course1),
          'PROGRAM_REQUIREMENT_along_PREREQ'(Course1),
          \+ ('PREREQ'(Course2, Course1), \+ taken(Course2)),
          'PROGRAM_REQUIREMENT_along_inverse_PREREQ'(Course1),
          count_PREREQ_not_passed(Course1, Count)
        )),
    !.
% Rule 7
% 12 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([desc(Count1), desc(Count2)],
        ( member(takeCourse(Course), Actions),
          \+ passed_along_inverse_PREREQ(Course),
          inverse_PREREQ_steps_to_taken(Course, Count1),
          count_PREREQ(Course, Count2)
        )),
    !.
% Rule 8
% 56 situations
best_action(Actions, takeCourse(Course)) :-
    order_by([asc(Count)],
        ( member(takeCourse(Course), Actions),
          \+ taken(Course),
          taken(_),
          \+ chosen_takeCourse_along_inverse_PREREQ(Course),
          count_inverse_PREREQ(Course, Count)
        )),
    !.
% Rule 9
% 77 situations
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

:- (table inverse_PREREQ_steps_to_taken(_, min)).
inverse_PREREQ_steps_to_taken(X, 0) :-
    taken(X).
inverse_PREREQ_steps_to_taken(X, N) :-
    inverse_PREREQ_steps_to_taken(Y, M),
    'PREREQ'(Y, X),
    N is M+1.

count_PREREQ(X, N) :-
    aggregate_all(count, 'PREREQ'(X, _), N).

count_inverse_PREREQ(X, N) :-
    aggregate_all(count, 'PREREQ'(_, X), N).

count_PREREQ_PROGRAM_REQUIREMENT(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(X, Y),
                    'PROGRAM_REQUIREMENT'(Y)
                  ),
                  N).

count_PREREQ_not_passed(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(X, Y),
                    \+ passed(Y)
                  ),
                  N).

count_PREREQ_not_chosen_takeCourse(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(X, Y),
                    \+ chosen_takeCourse(Y)
                  ),
                  N).

count_inverse_PREREQ_not_passed(X, N) :-
    aggregate_all(count,
                  ( 'PREREQ'(Y, X),
                    \+ passed(Y)
                  ),
                  N).

passed_count(N) :-
    aggregate_all(count, passed(_), N).

taken_count(N) :-
    aggregate_all(count, taken(_), N).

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
