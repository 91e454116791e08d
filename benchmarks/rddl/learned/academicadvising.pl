% Learned by relrl-logic's FittedAgent in 150 episodes (7,345 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 27 of an episode's return, and random
% choices 226.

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
% 710 situations
best_action(Actions, takeCourse(Course1)) :-
    member(takeCourse(Course1), Actions),
    \+ passed(Course1),
    'PROGRAM_REQUIREMENT_along_PREREQ'(Course1),
    \+ ('PREREQ'(Course2, Course1), \+ taken(Course2)),
    !.
% Rule 2
% 189 situations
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

:- (table some_PREREQ_taken_along_inverse_PREREQ/1).
some_PREREQ_taken_along_inverse_PREREQ(X) :-
    'PREREQ'(X, Z),
    taken(Z).
some_PREREQ_taken_along_inverse_PREREQ(X) :-
    'PREREQ'(Y, X),
    some_PREREQ_taken_along_inverse_PREREQ(Y).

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
