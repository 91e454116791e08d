:- module(relrl_policy_running, [request/5]).

/** <module> Asking a loaded policy for its choice
*/

:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../errors', [bounded/2, error_text/2]).
:- use_module('../notes', [note/3]).
:- use_module(facts, [apply_changes/2]).
:- use_module(keeping, []).
:- use_module(loading, []).

%!  request(+Module, +Limit, +Changes, +Question, -Reply) is det.
%
%   Changes the state and then answers, within Limit inferences. Reply is one of
%
%     - [chosen, Entry, Answer]. For choose(Actions), Answer is a position among
%       them; for explain(Actions), that and the bindings; for `propose`, an action.
%     - [none], if there is no solution.
%     - [stray, Entry, Text], if the answer is not among Actions.
%     - [error, Cause, Rule, Goal]. The last two are the places of the rule that
%       was being tried and, if the program is traced, of the goal.

request(Module, Limit, Changes, Question, Reply) :-
    apply_changes(Module, Changes),
    nb_setval(relrl_rule, none),
    nb_setval(relrl_place, none),
    (   catch(bounded(Limit, answer(Question, Module, Found)), Error, mishap(Error, Found))
    ->  Reply = Found
    ;   Reply = [none]
    ).

answer(seeded(Seed, Question), Module, Reply) :-
    set_random(seed(Seed)),
    answer(Question, Module, Reply).
answer(choose(Actions), Module, Reply) :-
    once(Module:'$choice'(Actions, Action, Entry-_)),
    placed(Action, Actions, Entry, Position, Position, Reply).
answer(explain(Actions), Module, Reply) :-
    snapshot(Module:'$choice'(Actions, Action, Entry-Names)),
    findall([Name, term(Value)],
            ( member(Name = Value, Names),
              \+ sub_atom(Name, 0, _, _, '_'),
              Value \== Actions,
              is_data(Value)
            ),
            Bindings),
    placed(Action, Actions, Entry, Position, [Position, Bindings], Reply).
answer(propose, Module, [chosen, Entry, term(Action)]) :-
    note(Module, step, step(Kind, _)),
    (   Kind = goals(Name)
    ->  Module:'$proposal'(Name, Action, Entry-_)
    ;   !,
        fail
    ),
    !,
    callable(Action),
    is_data(Action).

placed(Action, Actions, Entry, Position, Answer, Reply) :-
    (   ground(Action), nth0(Position, Actions, Action)
    ->  Reply = [chosen, Entry, Answer]
    ;   copy_term_nat(Action, Shown),
        numbervars(Shown, 0, _, [singletons(true)]),
        format(string(Text), "~W",
               [Shown, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]),
        Reply = [stray, Entry, Text]
    ).

is_data(Term) :-
    ground(Term),
    acyclic_term(Term),
    term_size(Term, Cells),
    Cells < 1000,
    \+ ( sub_term(Part, Term), ( is_dict(Part) ; blob(Part, _), \+ atom(Part), Part \== [] ) ).

mishap(Error, [error, Cause, Rule, Goal]) :-
    (   subsumes_term(relrl(_:_, _), Error)
    ->  Error = relrl(Place, Cause),
        place(Place, Rule),
        Goal = Rule
    ;   error_text(Error, Cause),
        nb_getval(relrl_rule, RulePlace),
        nb_getval(relrl_place, GoalPlace),
        place(RulePlace, Rule),
        place(GoalPlace, Goal)
    ).

place(Place, Text) :-
    ( Place = File:Line -> format(string(Text), "~w:~w", [File, Line]) ; Text = "" ).
