"""Relational UTree: a state space, with memory, learned from utile distinctions."""

from relrl_logic.agents.utree.autocorrelation import effective_sample_size

__all__ = ["effective_sample_size"]
