% Items and their colours.

state(sample(colour)).
state(colour(item, colour)).
state(glint(key)).
action(walk).
action(use(item)).

rmode(sample(+-Colour)).
rmode(colour(+Item, +-Colour)).
rmode(glint(#)).
