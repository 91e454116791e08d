"""The part of a world's dynamics that can be planned with: preconditions and effects."""
