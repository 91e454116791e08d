% A small bias for the blocks world, with above/2 and equality as its only background.

state(on(block, block)).
state(clear(block)).
state(goal_on(block, block)).
action(move(block, block)).
root(goal_on(_, _)).

type(above(block, block)).
above(X, Y) :- on(X, Y).
above(X, Y) :- on(X, Z), above(Z, Y).
type(same(T, T)).
same(X, X).

rmode(clear(+X)).
rmode(5: on(+X, +-Y)).
rmode(on(+X, floor)).
rmode(above(+X, +Y)).
rmode(same(+X, +Y)).
rmode(same(+X, floor)).
