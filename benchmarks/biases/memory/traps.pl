% Rooms, and a trap that is seen only from inside.

state(at(room)).
state(trap).
state(glint(room)).
action(walk).
action(use(room)).

rmode(at(+Room)).
rmode(trap).
rmode(glint(+Room)).
