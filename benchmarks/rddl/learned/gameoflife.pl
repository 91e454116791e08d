% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 7.4 of an episode's return, and
% random choices 80.9.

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
% 8 situations
best_action(Actions, set(XPos1, YPos)) :-
    order_by([asc(Count2)],
        ( member(set(XPos1, YPos), Actions),
          \+ (alive_count(Count1), Count1 > 1),
          'NOISE-PROB'(XPos1, YPos, Number1),
          Number1 > 0.1,
          'NEIGHBOR'(XPos1, _, XPos2, _),
          alive(XPos2, YPos),
          'NOISE-PROB'(XPos1, YPos, Number2),
          'NOISE-PROB'(XPos1, _, Number3),
          Number3 > Number2,
          count_NEIGHBOR_alive(XPos1, YPos, Count2)
        )),
    !.
% Rule 2
% 51 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count3)],
        ( member(set(XPos, YPos), Actions),
          count_NEIGHBOR_alive(XPos, YPos, Count1),
          Count1 > 3,
          \+ (alive_count(Count2), Count2 > 6),
          'NOISE-PROB'(XPos, YPos, Number1),
          'NOISE-PROB'(_, YPos, Number2),
          Number2 < Number1,
          \+ ('NOISE-PROB'(XPos, YPos, Number3), Number3 > 0.04),
          count_alive(XPos, Count3)
        )),
    !.
% Rule 3
% 218 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    count_NEIGHBOR_alive(XPos, YPos, Count1),
    Count1 > 3,
    count_NEIGHBOR_not_alive(XPos, YPos, Count2),
    Count2 > 2,
    \+ (count_alive(XPos, Count3), Count3 > 1),
    !.
% Rule 4
% 174 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count3), desc(Number2)],
        ( member(set(XPos, YPos), Actions),
          count_NEIGHBOR_alive(XPos, YPos, Count1),
          Count1 > 3,
          'NOISE-PROB'(XPos, YPos, Number1),
          Number1 > 0.12,
          \+ (count_NEIGHBOR_alive(XPos, YPos, Count2), Count2 > 4),
          count_alive(XPos, Count3),
          'NOISE-PROB'(XPos, _, Number2)
        )),
    !.
% Rule 5
% 250 situations
best_action(Actions, set(XPos1, YPos1)) :-
    order_by([asc(Number)],
        ( member(set(XPos1, YPos1), Actions),
          count_NEIGHBOR_alive(XPos1, YPos1, Count1),
          Count1 > 3,
          \+ (count_alive(XPos1, Count2), Count2 > 2),
          'NEIGHBOR'(XPos1, YPos1, XPos2, YPos2),
          \+ alive(XPos2, YPos2),
          'NOISE-PROB'(XPos1, YPos1, Number)
        )),
    !.
% Rule 6
% 11 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    'NEIGHBOR_steps_to_alive_2'(XPos, Count),
    Count > 1,
    'NOISE-PROB'(XPos, _, Number1),
    Number1 > 0.05,
    alive(_, YPos),
    \+ ('NOISE-PROB'(XPos, YPos, Number2), Number2 > 0.1),
    'NOISE-PROB'(XPos, YPos, Number3),
    'NOISE-PROB'(XPos, _, Number4),
    Number4 > Number3,
    !.
% Rule 7
% 19 situations
best_action(Actions, set(XPos, YPos1)) :-
    member(set(XPos, YPos1), Actions),
    'NOISE-PROB'(XPos, YPos1, Number1),
    Number1 > 0.064,
    \+ ('NOISE-PROB'(XPos, _, Number2), Number2 > 0.092),
    alive(XPos, YPos2),
    'NEIGHBOR'(_, YPos1, _, YPos2),
    \+ alive(_, YPos1),
    \+ (count_NEIGHBOR_alive(XPos, YPos1, Count), Count > 1),
    !.
% Rule 8
% 28 situations
best_action(Actions, set(XPos, YPos)) :-
    member(set(XPos, YPos), Actions),
    \+ ('NOISE-PROB'(XPos, _, Number), Number > 0.034),
    count_NEIGHBOR_not_alive(XPos, YPos, Count),
    Count > 3,
    alive(XPos, _),
    !.
% Rule 9
% 91 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([desc(Number)],
        ( member(set(XPos, YPos), Actions),
          \+ (count_NEIGHBOR_alive(XPos, YPos, Count1), Count1 > 1),
          count_inverse_alive(YPos, Count2),
          Count2 > 1,
          count_NEIGHBOR_not_alive(XPos, YPos, Count3),
          Count3 > 2,
          'NOISE-PROB'(XPos, YPos, Number)
        )),
    !.
% Rule 10
% 234 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([desc(Count3), asc(Number)],
        ( member(set(XPos, YPos), Actions),
          \+ (count_NEIGHBOR_alive(XPos, YPos, Count1), Count1 > 1),
          \+ (count_NEIGHBOR(XPos, YPos, Count2), Count2 > 6),
          count_NEIGHBOR(XPos, YPos, Count3),
          'NOISE-PROB'(XPos, YPos, Number)
        )),
    !.
% Rule 11
% 8 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([asc(Count2), asc(Count3)],
        ( member(set(XPos, YPos), Actions),
          count_NEIGHBOR_alive(XPos, YPos, Count1),
          Count1 > 3,
          \+ ('NOISE-PROB'(XPos, _, Number), Number > 0.05),
          count_alive(XPos, Count2),
          count_NEIGHBOR_alive(XPos, YPos, Count3)
        )),
    !.
% Rule 12
% 25 situations
best_action(Actions, noop) :-
    member(noop, Actions),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

:- (table'NEIGHBOR_steps_to_alive_2'(_, min)).
'NEIGHBOR_steps_to_alive_2'(X, 0) :-
    alive(X, _).
'NEIGHBOR_steps_to_alive_2'(X, N) :-
    'NEIGHBOR_steps_to_alive_2'(Y, M),
    'NEIGHBOR'(X, _, Y, _),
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
