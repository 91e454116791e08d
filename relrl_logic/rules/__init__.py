"""Rules by induction and by regression."""
