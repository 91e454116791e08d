"""Fitted Q, which gives the costs of actions."""
