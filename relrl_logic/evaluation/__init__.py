"""Scoring a policy, and solving problems with it."""
