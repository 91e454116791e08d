"""Model-assisted learning: an agent that learns how its world works, and looks ahead."""
