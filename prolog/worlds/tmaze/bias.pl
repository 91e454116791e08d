% A bias for the T-maze: every observation can be tested, the lamps too.

state(cue(side)).
state(place(place)).
state(lamp(lamp, colour)).
action(go(direction)).

rmode(cue(#)).
rmode(place(#)).
rmode(lamp(#, #)).
