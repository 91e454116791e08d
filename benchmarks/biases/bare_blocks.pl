% The blocks world with no background rules: only its facts, and Prolog's own equality.

state(on(block, block)).
state(clear(block)).
state(goal_on(block, block)).
action(move(block, block)).
root(goal_on(_, _)).

rmode(clear(+X)).
rmode(on(+X, +-Y)).
rmode(on(-X, +Y)).
rmode(on(+X, floor)).
rmode(+X = +Y).
rmode(+X = floor).
