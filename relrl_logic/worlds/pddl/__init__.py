"""PDDL and PPDDL: reading domains and problems, and stepping through them."""
