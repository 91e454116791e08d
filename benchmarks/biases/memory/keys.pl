% Keys that are shown or glint, a bell, a sign and a door.

state(shown(key)).
state(bell).
state(at_sign).
state(glint(key)).
state(at_door).
action(walk).
action(read).
action(use(key)).

rmode(shown(+Key)).
rmode(glint(+Key)).
rmode(bell).
rmode(at_sign).
rmode(at_door).
