"""Logical decision trees: grown one example at a time (TG), or from a batch."""

from relrl_logic.trees.estimators import ClassificationTree, RegressionTree, TGTree

__all__ = ["ClassificationTree", "RegressionTree", "TGTree"]
