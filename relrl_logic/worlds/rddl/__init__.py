"""RDDL: problems that pyRDDLGym simulates, seen as facts and one action at a time."""
