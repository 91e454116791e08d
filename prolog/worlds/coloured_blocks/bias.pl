% A bias for the three coloured blocks, whose observations are attributed graphs.

state(object(block, object_type)).
state(relation(relation, relation_type, block, block)).
state(attribute(block, name, value)).
action(move(block, block)).

type(on(block, block)).
on(X, Y) :- relation(_, on, X, Y).

type(clear(block)).
clear(X) :- \+ on(_, X).

% The blocks are static objects, so tests may name them.
rmode(attribute(+X, colour, #[red, green, blue, table])).
rmode(on(+X, #[red, green, blue, table])).
rmode(on(#[red, green, blue], #[red, green, blue, table])).
rmode(clear(#[red, green, blue])).
