"""Life and death in Go: the rules, an exact solver, a generator of problems, and the world."""
