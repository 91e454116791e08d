"""A learned model of a world, made of probability trees."""
