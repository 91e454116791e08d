"""PDDL and PPDDL: plado parses the files, and this package gives them their meaning."""
