% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 105 of an episode's return, and
% random choices 115.

:- use_module(library(lists), []).
:- dynamic alive/2, 'NOISE-PROB'/3, 'NEIGHBOR'/4, x_pos/1, y_pos/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Rule 1
% 1,150 situations
best_action(Actions, set(XPos, YPos)) :-
    order_by([desc(Count2)],
        ( member(set(XPos, YPos), Actions),
          \+ (count_NEIGHBOR_not_alive(XPos, YPos, Count1), Count1 > 4),
          count_NEIGHBOR(XPos, YPos, Count2)
        )),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

count_NEIGHBOR(Xa, Xb, N) :-
    aggregate_all(count, 'NEIGHBOR'(Xa, Xb, _, _), N).

count_NEIGHBOR_not_alive(Xa, Xb, N) :-
    aggregate_all(count,
                  ( 'NEIGHBOR'(Xa, Xb, Ya, Yb),
                    \+ alive(Ya, Yb)
                  ),
                  N).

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
