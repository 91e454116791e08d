"""The learners, and the episode loop that they share."""
