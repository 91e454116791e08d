% Balls in boxes.

state(in(ball, box)).
state(asked(ball)).
state(glint(box)).
action(walk).
action(use(box)).

rmode(asked(+-Ball)).
rmode(in(+-Ball, +-Box)).
rmode(glint(+Box)).
