"""Transitions, logs, demonstrations and the graph of states."""
