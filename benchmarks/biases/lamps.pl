% A bias for the row of lamps in utree_lamps.py.

state(lit(lamp)).
action(press(button)).

rmode(lit(#)).
