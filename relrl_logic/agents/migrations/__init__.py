"""From format version 1 to version 2: a module for each kind of agent, each with `upgraded`.

It takes the saved agent, and returns it with "learned" as `serial.restore` expects that. Where
there is an atom, a state, an offer or a test, it may give the value itself, as `v1` makes them.
"""
