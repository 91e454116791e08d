"""`solve`, under the import path that the first release showed."""

from relrl_logic.evaluation.solving import Solution, solve

__all__ = ["Solution", "solve"]
