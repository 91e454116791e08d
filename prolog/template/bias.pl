% What the learner may say about the world. `relrl check` lists the tests that this allows.

state(lying(toy)).
state(holding(toy)).
state(colour(toy, colour)).
state(box(box, colour)).
action(take(toy)).
action(put(toy, box)).

% Background knowledge: ordinary rules about the current state.
type(last(toy)).
last(Toy) :- \+ ( lying(Other), Other \== Toy ).

% Tests. +X is a variable in scope, -X a new one, +-X either, and #[...] each constant in turn.
rmode(colour(+Toy, +-Colour)).
rmode(box(+Box, +-Colour)).
rmode(colour(+Toy, #[red, green, blue])).
rmode(last(+Toy)).
