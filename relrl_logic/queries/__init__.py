"""Conjunctions over a state's own facts, as data that can be rewritten, ordered and run.

Backward planning runs millions of them on imagined states, so they run in Python. Facts are tried
in Prolog's order here too, which makes the first solution the same in both.
"""
