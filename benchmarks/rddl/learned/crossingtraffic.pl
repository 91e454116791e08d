% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 2.53 of an episode's return, and
% random choices 14.2.

:- use_module(library(lists), []).
:- dynamic 'robot-at'/2, 'obstacle-at'/2, 'NORTH'/2, 'SOUTH'/2, 'EAST'/2, 'WEST'/2, 'MIN-XPOS'/1, 'MAX-XPOS'/1, 'MIN-YPOS'/1, 'MAX-YPOS'/1, 'INPUT-RATE'/1, 'GOAL'/2, xpos/1, ypos/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Rule 1
% 124 situations
best_action(Actions, 'move-north') :-
    member('move-north', Actions),
    'MIN-XPOS'(Xpos),
    obstacle_at_along_EAST(Xpos),
    \+ (count_EAST_chain(Xpos, Count), Count > 2),
    !.
% Rule 2
% 75 situations
best_action(Actions, 'move-north') :-
    member('move-north', Actions),
    'robot-at'(Xpos1, Ypos1),
    'NORTH'(Ypos1, Ypos2),
    \+ ('obstacle-at'(Xpos2, Ypos2), 'EAST'(_, Xpos2)),
    \+ ('NORTH'(Ypos2, Ypos3), 'MAX-YPOS'(Ypos3)),
    \+ ('EAST'(Xpos1, Xpos3), 'EAST'(Xpos3, _)),
    !.
% Rule 3
% 88 situations
best_action(Actions, 'move-west') :-
    member('move-west', Actions),
    'robot-at'(Xpos1, _),
    'EAST'(Xpos2, Xpos1),
    'EAST'(Xpos3, Xpos2),
    'MIN-XPOS'(Xpos3),
    !.
% Rule 4
% 499 situations
best_action(Actions, 'move-west') :-
    member('move-west', Actions),
    'obstacle-at'(_, _),
    !.
% Rule 5
% 10 situations
best_action(Actions, 'move-north') :-
    member('move-north', Actions),
    'robot-at'(Xpos, Ypos1),
    'EAST'(Xpos, _),
    \+ ('NORTH'(Ypos2, Ypos1), 'NORTH'(_, Ypos2)),
    !.
% Rule 6
% 11 situations
best_action(Actions, 'move-east') :-
    member('move-east', Actions),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

'EAST_chain'(X, Y) :-
    'EAST'(X, Z),
    (   Z=Y
    ;   'EAST_chain'(Z, Y)
    ).

obstacle_at_along_EAST(X) :-
    'obstacle-at'(X, _).
obstacle_at_along_EAST(X) :-
    'EAST'(X, Y),
    obstacle_at_along_EAST(Y).

count_EAST_chain(X, N) :-
    aggregate_all(count, 'EAST_chain'(X, _), N).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state(['robot-at'(_,_), 'obstacle-at'(_,_), 'NORTH'(_,_), 'SOUTH'(_,_), 'EAST'(_,_),
             'WEST'(_,_), 'MIN-XPOS'(_), 'MAX-XPOS'(_), 'MIN-YPOS'(_), 'MAX-YPOS'(_),
             'INPUT-RATE'(_), 'GOAL'(_,_), xpos(_), ypos(_)]).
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
