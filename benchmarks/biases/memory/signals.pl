% Signals without objects, and an answer at the door.

state(opens).
state(closes).
state(first(side)).
state(second(side)).
state(glint(key)).
state(at_door).
action(walk).
action(say(answer)).

rmode(opens).
rmode(closes).
rmode(first(#)).
rmode(second(#)).
rmode(glint(#)).
rmode(at_door).
