"""A bias written from a world's signature and from states sampled in it."""
