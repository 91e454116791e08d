"""Trees from data sets in the format of TILDE and ACE. See docs/ace.md."""

from relrl_logic.ace.fitting import Fit, fit

__all__ = ["Fit", "fit"]
