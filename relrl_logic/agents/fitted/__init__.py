"""FittedAgent: keeps its experience, refits Q, and distils a policy."""
