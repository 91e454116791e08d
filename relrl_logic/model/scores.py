"""How well a model foretold the atoms of next states."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Atom, State, indicator, predicate_of

LEAST_PROBABILITY = 1e-6
"""What the log loss charges for an event that was thought impossible."""


@dataclass
class Score:
    """Sums over the atoms of one predicate. An atom is predicted if its chance is above a half."""

    transitions: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    log_loss: float = 0.0


Scores = dict[str, Score]
"""By predicate, such as "on/2"."""


def blank_scores(facts: Iterable[Signature]) -> Scores:
    return {indicator(fact.predicate): Score() for fact in facts}


def add_scores(scores: Scores, facts: State, changes: dict[Atom, float], following: State) -> None:
    """`changes` has the chance of holding next of every atom that may change."""
    losses: dict[str, list[float]] = {name: [] for name in scores}
    for atom in (facts ^ following).union(changes):
        name, holds = indicator(predicate_of(atom)), atom in following
        chance = changes.get(atom, float(atom in facts))
        scores[name].false_positives += chance > 0.5 and not holds
        scores[name].false_negatives += chance <= 0.5 and holds
        losses[name].append(-math.log(max(chance if holds else 1 - chance, LEAST_PROBABILITY)))
    for name, score in scores.items():
        score.transitions += 1
        score.log_loss += math.fsum(losses[name])
