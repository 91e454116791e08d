% A bias for the blocks world, for the goals stack, unstack and on(A, B).

state(on(block, block)).
state(clear(block)).
state(goal_on(block, block)).
action(move(block, block)).
root(goal_on(_, _)).

type(same(T, T)).
same(X, X).

type(above(block, block)).
above(X, Y) :- on(X, Z), ( Z = Y ; above(Z, Y) ).

% A block on the floor has height 1.
type(height(block, number)).
height(floor, 0) :- !.
height(X, H) :- on(X, Y), height(Y, Below), H is Below + 1.

type(higher(block, block)).
higher(X, Y) :- height(X, High), height(Y, Low), High > Low.

type(blocks_above(block, number)).
blocks_above(X, N) :- X \== floor, ( on(Y, X) -> blocks_above(Y, M), N is M + 1 ; N = 0 ).

type(towers(number)).
towers(N) :- aggregate_all(count, on(_, floor), N).

rmode(clear(+X)).
rmode(same(+X, +Y)).
rmode(same(+X, floor)).
rmode(on(+X, +Y)).
rmode(on(+X, floor)).
rmode(above(+X, +Y)).
rmode(higher(+X, +Y)).
rmode((clear(Top), higher(Top, +X))).
rmode((height(+X, H), H > #[1, 2, 3])).
rmode((blocks_above(+X, N), N > #[1, 2, 3])).
rmode((towers(N), N > #[1, 2, 3, 4])).
