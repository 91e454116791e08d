"""Exploration, the curriculum and the learning loop."""
