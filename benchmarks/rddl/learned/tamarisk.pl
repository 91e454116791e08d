% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 94.8 of an episode's return, and
% random choices 494.

:- use_module(library(lists), []).
:- dynamic 'tamarisk-at'/1, 'native-at'/1, 'ERADICATION-RATE'/1, 'RESTORATION-RATE'/1, 'DOWNSTREAM-SPREAD-RATE'/1, 'UPSTREAM-SPREAD-RATE'/1, 'DEATH-RATE-TAMARISK'/1, 'DEATH-RATE-NATIVE'/1, 'EXOGENOUS-PROD-RATE-NATIVE'/1, 'EXOGENOUS-PROD-RATE-TAMARISK'/1, 'COMPETITION-WIN-RATE-NATIVE'/1, 'COMPETITION-WIN-RATE-TAMARISK'/1, 'COST-PER-INVADED-REACH'/1, 'COST-PER-TREE'/1, 'COST-PER-EMPTY-SLOT'/1, 'ERADICATION-COST'/1, 'RESTORATION-COST'/1, 'RESTORATION-COST-FOR-EMPTY-SLOT'/1, 'RESTORATION-COST-FOR-INVADED-SLOT'/1, 'SLOT-AT-REACH'/2, 'DOWNSTREAM-REACH'/2, reach/1, slot/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Rule 1
% 896 situations
best_action(Actions, restore(Reach)) :-
    order_by([asc(Count)],
        ( member(restore(Reach), Actions),
          \+ ('SLOT-AT-REACH'(Slot1, Reach), 'tamarisk-at'(Slot1)),
          'SLOT-AT-REACH'(Slot2, Reach),
          \+ 'native-at'(Slot2),
          count_inverse_SLOT_AT_REACH_native_at(Reach, Count)
        )),
    !.
% Rule 2
% 347 situations
best_action(Actions, eradicate(Reach)) :-
    order_by([asc(Count)],
        ( member(eradicate(Reach), Actions),
          'SLOT-AT-REACH'(Slot, Reach),
          \+ 'native-at'(Slot),
          count_DOWNSTREAM_REACH_chain(Reach, Count)
        )),
    !.
% Rule 3
% 7 situations
best_action(Actions, restore(Reach)) :-
    member(restore(Reach), Actions),
    \+ ('SLOT-AT-REACH'(Slot, Reach), 'tamarisk-at'(Slot)),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

'DOWNSTREAM_REACH_chain'(X, Y) :-
    'DOWNSTREAM-REACH'(X, Z),
    (   Z=Y
    ;   'DOWNSTREAM_REACH_chain'(Z, Y)
    ).

count_DOWNSTREAM_REACH_chain(X, N) :-
    aggregate_all(count, 'DOWNSTREAM_REACH_chain'(X, _), N).

count_inverse_SLOT_AT_REACH_native_at(X, N) :-
    aggregate_all(count,
                  ( 'SLOT-AT-REACH'(Y, X),
                    'native-at'(Y)
                  ),
                  N).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state(['tamarisk-at'(_), 'native-at'(_), 'ERADICATION-RATE'(_), 'RESTORATION-RATE'(_),
             'DOWNSTREAM-SPREAD-RATE'(_), 'UPSTREAM-SPREAD-RATE'(_), 'DEATH-RATE-TAMARISK'(_),
             'DEATH-RATE-NATIVE'(_), 'EXOGENOUS-PROD-RATE-NATIVE'(_),
             'EXOGENOUS-PROD-RATE-TAMARISK'(_), 'COMPETITION-WIN-RATE-NATIVE'(_),
             'COMPETITION-WIN-RATE-TAMARISK'(_), 'COST-PER-INVADED-REACH'(_),
             'COST-PER-TREE'(_), 'COST-PER-EMPTY-SLOT'(_), 'ERADICATION-COST'(_),
             'RESTORATION-COST'(_), 'RESTORATION-COST-FOR-EMPTY-SLOT'(_),
             'RESTORATION-COST-FOR-INVADED-SLOT'(_), 'SLOT-AT-REACH'(_,_),
             'DOWNSTREAM-REACH'(_,_), reach(_), slot(_)]).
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
