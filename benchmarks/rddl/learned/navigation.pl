% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 0.0337 of an episode's return, and
% random choices 25.

:- use_module(library(lists), []).
:- dynamic 'robot-at'/2, 'NORTH'/2, 'SOUTH'/2, 'EAST'/2, 'WEST'/2, 'MIN-XPOS'/1, 'MAX-XPOS'/1, 'MIN-YPOS'/1, 'MAX-YPOS'/1, 'P'/3, 'GOAL'/2, xpos/1, ypos/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Rule 1
% 13 situations
best_action(Actions, 'move-west') :-
    member('move-west', Actions),
    'robot-at'(Xpos, Ypos1),
    'NORTH'(Ypos1, Ypos2),
    'NORTH'(Ypos2, _),
    'EAST'(_, Xpos),
    !.
% Rule 2
% 14 situations
best_action(Actions, 'move-east') :-
    member('move-east', Actions),
    'MAX-YPOS'(Ypos),
    robot_at_arg2_along_NORTH(Ypos),
    !.
% Rule 3
% 15 situations
best_action(Actions, 'move-north') :-
    member('move-north', Actions),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

robot_at_arg2_along_NORTH(X) :-
    'robot-at'(_, X).
robot_at_arg2_along_NORTH(X) :-
    'NORTH'(X, Y),
    robot_at_arg2_along_NORTH(Y).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state(['robot-at'(_,_), 'NORTH'(_,_), 'SOUTH'(_,_), 'EAST'(_,_), 'WEST'(_,_),
             'MIN-XPOS'(_), 'MAX-XPOS'(_), 'MIN-YPOS'(_), 'MAX-YPOS'(_), 'P'(_,_,_),
             'GOAL'(_,_), xpos(_), ypos(_)]).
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
