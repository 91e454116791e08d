"""One module for each command, named as it is and with a function `command`.

Commands import what they need as they run, so that `relrl --help` is quick.
"""
