% Chores, some of which must wait for others. docs/worlds.md builds this file step by step.

parameter(chores, 4).

state(todo(chore)).
state(after(chore, chore)).
action(do(chore)).

start(Facts) :-
    parameter(chores, Count),
    findall(Chore, ( between(1, Count, N), atom_concat(c, N, Chore) ), Chores),
    random_permutation(Chores, Order),
    findall(todo(Chore), member(Chore, Chores), Todo),
    findall(after(Late, Early), ( nextto(Early, Late, Order), maybe(0.7) ), Waits),
    append(Todo, Waits, Facts).

available(do(Chore)) :- todo(Chore).

effect(do(Chore), [-todo(Chore)]) :- \+ ( after(Chore, Other), todo(Other) ).

success :- \+ todo(_).
terminal :- success.
reward(_, 1) :- success.

optimal_steps(Steps) :- aggregate_all(count, todo(_), Steps).
