% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 8.46 of an episode's return, and
% random choices 94.4.

:- use_module(library(lists), []).
:- dynamic alive/2, 'NOISE-PROB'/3, 'NEIGHBOR'/4, x_pos/1, y_pos/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Tables made in another state would be stale.
best_action(_, _) :-
    abolish_all_tables,
    fail.
% Rule 1
% 7 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    'NEIGHBOR_steps_to_alive_arg2'(YPos, Count),
    Count > 1,
    \+ ('NOISE-PROB'(XPos, YPos, Number), Number > 0.0172),
    !.
% Rule 2
% 6 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    count_NEIGHBOR_not_alive(XPos, YPos, Count1),
    Count1 > 6,
    count_inverse_alive(YPos, Count2),
    Count2 > 1,
    !.
% Rule 3
% 532 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count2), desc(Count3)],
        ( member(set(XPos, YPos), Actions),
          count_NEIGHBOR_alive(XPos, YPos, Count1),
          Count1 > 3,
          \+ ('NOISE-PROB'(XPos, _, Number), Number > 0.14),
          count_alive(XPos, Count2),
          count_NEIGHBOR(XPos, YPos, Count3)
        )),
    !.
% Rule 4
% 20 situations
best_action(Actions, set(XPos1, YPos1)) :-
    member(set(XPos1, YPos1), Actions),
    \+ ('NOISE-PROB'(XPos1, _, Number), Number > 0.034),
    \+ ('NEIGHBOR'(XPos1, YPos1, XPos2, YPos2), alive(XPos2, YPos2)),
    alive(XPos1, _),
    !.
% Rule 5
% 5 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    \+ (alive_count(Count), Count > 1),
    \+ ('NOISE-PROB'(XPos, _, Number1), Number1 > 0.04),
    \+ ('NOISE-PROB'(XPos, YPos, Number2), 'NOISE-PROB'(XPos, _, Number3), Number3 < Number2),
    \+ alive(_, YPos),
    !.
% Rule 6
% 2 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Number3)],
        ( member(set(XPos, YPos), Actions),
          \+ 'NEIGHBOR_steps_to_alive'(XPos, YPos, _),
          'NOISE-PROB'(XPos, YPos, Number1),
          'NOISE-PROB'(XPos, _, Number2),
          Number2 < Number1,
          count_NEIGHBOR(XPos, YPos, Count),
          Count > 3,
          'NOISE-PROB'(XPos, YPos, Number3)
        )),
    !.
% Rule 7
% 23 situations
best_action(Actions, set(XPos, YPos1)) :-
    member(set(XPos, YPos1), Actions),
    \+ (alive_count(Count), Count > 2),
    \+ ('NOISE-PROB'(XPos, _, Number1), Number1 > 0.092),
    alive(XPos, YPos2),
    'NEIGHBOR'(_, YPos1, _, YPos2),
    'NOISE-PROB'(XPos, YPos1, Number2),
    Number2 > 0.08,
    !.
% Rule 8
% 6 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    count_NEIGHBOR_not_alive(XPos, YPos, Count),
    Count > 6,
    \+ alive(XPos, _),
    \+ alive(_, YPos),
    !.
% Rule 9
% 4 situations
best_action(Actions, set(XPos1, YPos)) :-
    member(set(XPos1, YPos), Actions),
    \+ (alive_count(Count), Count > 1),
    \+ ('NOISE-PROB'(XPos1, YPos, Number1), 'NOISE-PROB'(XPos1, _, Number2), Number2 < Number1),
    'NEIGHBOR'(XPos1, _, XPos2, _),
    alive(XPos2, YPos),
    !.
% Rule 10
% 105 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count2), desc(Count3), asc(Count4)],
        ( member(set(XPos, YPos), Actions),
          \+ ('NOISE-PROB'(XPos, YPos, Number1), Number1 > 0.064),
          \+ (count_NEIGHBOR_alive(XPos, YPos, Count1), Count1 > 1),
          \+ ('NOISE-PROB'(XPos, _, Number2), Number2 > 0.096),
          count_alive(XPos, Count2),
          count_NEIGHBOR(XPos, YPos, Count3),
          'NEIGHBOR_steps_to_alive'(XPos, YPos, Count4)
        )),
    !.
% Rule 11
% 329 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count3), desc(Number2)],
        ( member(set(XPos, YPos), Actions),
          \+ (count_NEIGHBOR_alive(XPos, YPos, Count1), Count1 > 2),
          \+ alive(XPos, YPos),
          \+ ('NOISE-PROB'(XPos, _, Number1), Number1 > 0.136),
          alive_count(Count2),
          Count2 > 1,
          count_NEIGHBOR_not_alive(XPos, YPos, Count3),
          'NOISE-PROB'(XPos, YPos, Number2)
        )),
    !.
% Rule 12
% 19 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([desc(Number3), asc(Count)],
        ( member(set(XPos, YPos), Actions),
          \+ alive(XPos, _),
          'NOISE-PROB'(XPos, YPos, Number1),
          'NOISE-PROB'(XPos, _, Number2),
          Number2 < Number1,
          'NOISE-PROB'(XPos, _, Number3),
          count_inverse_alive(YPos, Count)
        )),
    !.
% Rule 13
% 47 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([desc(Count)],
        ( member(set(XPos, YPos), Actions),
          count_NEIGHBOR_alive(XPos, YPos, Count)
        )),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

:- (table'NEIGHBOR_steps_to_alive'(_, _, min)).
'NEIGHBOR_steps_to_alive'(Xa, Xb, 0) :-
    alive(Xa, Xb).
'NEIGHBOR_steps_to_alive'(Xa, Xb, N) :-
    'NEIGHBOR_steps_to_alive'(Ya, Yb, M),
    'NEIGHBOR'(Xa, Xb, Ya, Yb),
    N is M+1.

:- (table'NEIGHBOR_steps_to_alive_arg2'(_, min)).
'NEIGHBOR_steps_to_alive_arg2'(X, 0) :-
    alive(_, X).
'NEIGHBOR_steps_to_alive_arg2'(X, N) :-
    'NEIGHBOR_steps_to_alive_arg2'(Y, M),
    'NEIGHBOR'(_, X, _, Y),
    N is M+1.

count_NEIGHBOR(Xa, Xb, N) :-
    aggregate_all(count, 'NEIGHBOR'(Xa, Xb, _, _), N).

count_alive(X, N) :-
    aggregate_all(count, alive(X, _), N).

count_inverse_alive(X, N) :-
    aggregate_all(count, alive(_, X), N).

count_NEIGHBOR_alive(Xa, Xb, N) :-
    aggregate_all(count,
                  ( 'NEIGHBOR'(Xa, Xb, Ya, Yb),
                    alive(Ya, Yb)
                  ),
                  N).

count_NEIGHBOR_not_alive(Xa, Xb, N) :-
    aggregate_all(count,
                  ( 'NEIGHBOR'(Xa, Xb, Ya, Yb),
                    \+ alive(Ya, Yb)
                  ),
                  N).

alive_count(N) :-
    aggregate_all(count, alive(_, _), N).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state([alive(_,_), 'NOISE-PROB'(_,_,_), 'NEIGHBOR'(_,_,_,_), x_pos(_), y_pos(_)]).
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
