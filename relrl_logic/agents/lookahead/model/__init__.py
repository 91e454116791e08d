"""Where pickles of format version 1 look for the way to rebuild a WorldModel."""
