"""Policies that can be read, written, run and explained."""
