"""Rules by goal regression: plan for one goal in a learned model, and keep why the plan worked."""
