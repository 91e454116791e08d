% Learned by relrl-logic's FittedAgent in 150 episodes (6,000 steps).
% Assert the facts of a state, then ask.
% By the learned values, the rules give up 54.7 of an episode's return, and
% random choices 267.

:- use_module(library(lists), []).
:- dynamic proficiencyMed/1, proficiencyHigh/1, updateTurn/1, answeredRight/1, hintedRight/1, hintDelayVar/1, 'SKILL_WEIGHT'/2, 'PRE_REQ'/2, 'PROB_ALL_PRE'/2, 'PROB_PER_PRE'/2, 'PROB_ALL_PRE_MED'/2, 'PROB_PER_PRE_MED'/2, 'PROB_HIGH'/2, 'LOSE_PROB'/2, skill/1.

%!  best_action(+Actions, -Action)
%
%   The policy. The first clause that holds for some action chooses.

% Rule 1
% 92 situations
best_action(Actions, askProb(Skill)) :-
    order_by([desc(Number)],
        ( member(askProb(Skill), Actions),
          \+ updateTurn(_),
          \+ proficiencyHigh(Skill),
          'PROB_ALL_PRE'(Skill, Number)
        )),
    !.
% Rule 2
% 217 situations
best_action(Actions, askProb(Skill)) :-
    order_by([desc(Number3)],
        ( member(askProb(Skill), Actions),
          \+ (proficiencyMed_count(Count), Count > 2),
          'PROB_PER_PRE_MED'(Skill, Number1),
          'PROB_PER_PRE_MED'(_, Number2),
          Number2 < Number1,
          \+ proficiencyHigh(Skill),
          'PROB_ALL_PRE'(Skill, Number3)
        )),
    !.
% Rule 3
% 371 situations
best_action(Actions, noop) :-
    member(noop, Actions),
    !.
% otherwise
best_action([Action|_], Action).

% Background knowledge, from the bias.

:- style_check(-singleton), style_check(-no_effect).

proficiencyMed_count(N) :-
    aggregate_all(count, proficiencyMed(_), N).

%!  best_action(+Facts, +Actions, -Action)
%
%   The choice in the state that has these facts, in any order. Nothing stays asserted.

best_action(Facts, Actions, Action) :-
    relrl_in_state(Facts, once(best_action(Actions, Chosen))),
    Action = Chosen.

% The state predicates, and those that are spelled otherwise than in the world.
relrl_state([proficiencyMed(_), proficiencyHigh(_), updateTurn(_), answeredRight(_),
             hintedRight(_), hintDelayVar(_), 'SKILL_WEIGHT'(_,_), 'PRE_REQ'(_,_),
             'PROB_ALL_PRE'(_,_), 'PROB_PER_PRE'(_,_), 'PROB_ALL_PRE_MED'(_,_),
             'PROB_PER_PRE_MED'(_,_), 'PROB_HIGH'(_,_), 'LOSE_PROB'(_,_), skill(_)]).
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
