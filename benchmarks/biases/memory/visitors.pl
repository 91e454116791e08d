% People who pass by.

state(visitor(person)).
state(at_door).
action(walk).
action(say(answer)).

rmode(visitor(+-Person)).
rmode(at_door).
