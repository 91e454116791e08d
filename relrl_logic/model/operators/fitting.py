"""From walks to a model: which facts change, which examples to learn from, and how good it is."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from relrl_logic.data.walks import Walk
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Predicate, State, predicate_of
from relrl_logic.model.operators.conditions import ConditionLearner
from relrl_logic.model.operators.learning import Change, Offer, learn_operators
from relrl_logic.model.operators.operator import ActionModel
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.literals import OBJECT
from relrl_logic.queries.matching import Matcher
from relrl_logic.queries.statistics import Statistics
from relrl_logic.sampling import spread

_log = logging.getLogger(__name__)

_CHANGES_PER_ACTION = 120
_OFFERS_PER_ACTION = 40
_SAMPLED_STATES = 200
_MOST_RELEARNINGS = 2


class Fitted(NamedTuple):
    model: ActionModel
    starts: list[Facts]
    """Each walk's."""
    errors: list[int]
    """For each walk, the steps that the model gets wrong."""
    accuracy: float
    """One less the errors for each step that changed something."""


def fit_model(walks: Sequence[Walk], bias: Bias, trained_on: int | None = None) -> Fitted:
    """Learns from the first walks, by default all, and is checked on all."""
    fitted = _fitted(walks, bias, trained_on or len(walks), ())
    # A clock or a score cannot be foretold, and need not be.
    ignored = _unforeseen(fitted.model, walks)
    return _fitted(walks, bias, trained_on or len(walks), ignored) if ignored else fitted


def _unforeseen(model: ActionModel, walks: Sequence[Walk]) -> set[Predicate]:
    """The predicates with facts that were added, though no operator adds any."""
    added = {
        predicate_of(atom)
        for walk in walks
        for _, stride, after in walk.steps()
        for atom in stride.changed
        if atom in after
    }
    return added - {predicate_of(e.atom) for o in model.operators for e in o.effects if e.adds}


def _fitted(
    walks: Sequence[Walk], bias: Bias, trained_on: int, ignored: Collection[Predicate]
) -> Fitted:
    changing = {predicate_of(a) for w in walks for stride in w.strides for a in stride.changed}
    shared: dict[State, Facts] = {}
    starts, histories = [], []
    for walk in walks:
        moving = frozenset(atom for atom in walk.start if predicate_of(atom) in changing)
        named = (
            *walk.start,
            *(
                a
                for stride in walk.strides
                for a in (stride.action, *stride.changed, *stride.offer)
            ),
        )
        objects = {
            (OBJECT, value)
            for atom in named
            if predicate_of(atom) not in ignored
            for value in atom[1:]
        }
        fixed = shared.setdefault(
            walk.start - moving | objects, Facts(walk.start - moving | objects)
        )
        starts.append(Facts(_without(moving, ignored), fixed))
        histories.append(
            [
                (
                    Change(facts, stride.action, _without(after, ignored)),
                    Offer(facts, frozenset(stride.offer)),
                )
                for before, stride, after in walk.steps(moving)
                for facts in [Facts(_without(before, ignored), fixed)]
                # A world whose goal is met at the start ends at the first step, whatever that is.
                if stride.changed or not stride.terminated
            ]
        )
    steps = [step for history in histories[:trained_on] for step in history]
    changes = _for_each_action(steps, _CHANGES_PER_ACTION)
    offers = _for_each_action([step for step in steps if step[1].actions], _OFFERS_PER_ACTION)
    states = [
        *spread([change.before for change, _ in changes], _SAMPLED_STATES),
        *spread(starts, 40),
    ]
    matcher = Matcher(Statistics(states), changing)
    constants = {value for _, value in bias.constants}
    conditions = ConditionLearner(matcher, constants, {goal.marker for goal in bias.goals})
    for _ in range(1 + _MOST_RELEARNINGS):
        examples = [change for change, _ in changes], [offer for _, offer in offers]
        model = learn_operators(*examples, matcher, conditions)
        # The steps that it gets wrong join the examples.
        wrong = [step for step in steps if not _explains(model, *step)]
        if not wrong or len(wrong) > len(steps) / 2:
            break
        changes += _for_each_action(wrong, _CHANGES_PER_ACTION // 4)
        offers += spread([step for step in wrong if step[1].actions], _OFFERS_PER_ACTION)
    refuted = {id(step) for step in wrong}
    errors = [sum(id(step) in refuted for step in history) for history in histories[:trained_on]]
    errors += [sum(not _explains(model, *s) for s in history) for history in histories[trained_on:]]
    effective = sum(c.after != c.before.atoms for history in histories for c, _ in history)
    accuracy = 1 - sum(errors) / effective if effective else 0.0
    _log.info(
        "%d operators explain %.1f%% of %d changes", len(model.operators), 100 * accuracy, effective
    )
    return Fitted(model, starts, errors, accuracy)


def _without(atoms: State, ignored: Collection[Predicate]) -> State:
    return frozenset(a for a in atoms if predicate_of(a) not in ignored) if ignored else atoms


def _for_each_action(
    steps: Iterable[tuple[Change, Offer]], most: int
) -> list[tuple[Change, Offer]]:
    """So many that changed something, and as many times more as there are of those that did not."""
    groups: dict[tuple[Predicate, bool], list[tuple[Change, Offer]]] = {}
    for step in steps:
        before, action, after = step[0]
        groups.setdefault((predicate_of(action), before.atoms != after), []).append(step)
    sizes = Counter({key: len(own) for key, own in groups.items()})
    return [
        step
        for (action, _), own in groups.items()
        # The same share of both kinds, which keeps the chance of failure as it was.
        for step in spread(
            own, min(5 * most, -(-len(own) * most // max(sizes[action, True], most)))
        )
    ]


def _explains(model: ActionModel, change: Change, offer: Offer) -> bool:
    if offer.actions and not offer.actions.issuperset(model.actions(change.before)):
        return False
    outcomes = [outcome.atoms for outcome in model.outcomes(change.before, change.action)]
    return change.after in (outcomes or [change.before.atoms])
