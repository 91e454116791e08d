"""Q under chance: a linear model of the tests, corrected where states recur.

    Q(s, a) = baseline(s) + advantage(s, a) + state effect + pair effect

The first two are fitted to all the steps at once (`basis.py`), so they need no state to be seen
twice. The last two are random effects: what a state or a pair has returned beyond the model, shrunk
by how much of that noise could explain. Value iteration refits all four at each sweep.
"""

import logging
import math

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.data.experience import Experience
from relrl_logic.settings import Settings
from relrl_logic.trees.induction import Limits
from relrl_logic.values.basis import Basis, Pool, Term, pseudoinverse
from relrl_logic.values.design import design_of
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.fitted_q import Values
from relrl_logic.values.forests import fit_forest

_MOST_FOR_TREES = 1000
"""The Q trees sum up the linear model, for `explain`, q_value/2 and lookahead."""

_log = logging.getLogger(__name__)


def linear_values(experience: Experience, dynamics: Dynamics, settings: Settings) -> Values:
    basis = Basis(design_of(experience, settings), dynamics.state_of, dynamics.tried)
    values, terms = np.zeros(len(dynamics.starts)), list[Term]()
    earlier: list[Term] = []
    untried = np.array(experience.graph.tries) == 0
    effects = _Effects(
        dynamics, values + 1e-9, np.ones(len(dynamics.state_of)), 1, 1 / dynamics.tries
    )
    for number in range(1, settings.basis_rounds + 1):
        terms = basis.improved(terms, dynamics.targets(values), effects.whitening, settings)
        earlier = [term for term in terms if settings.lasting_terms and not term.pool] + earlier
        effects = _effects(dynamics, values, _Model(basis, terms, dynamics, effects), settings)
        model, values = _Model(basis, terms, dynamics, effects), np.zeros(len(values))
        # Where the model is known to miss things, its guess must not outbid a known route.
        margin = settings.pessimism * np.sqrt(effects.variance) * untried
        # Early rounds look ever further ahead, and trust what recurs. Shrinking from the start
        # would wear a rare reward down to nothing, and the variances would never show it.
        progress = number / (settings.basis_rounds - 2)
        least_trust = 1 - 1 / dynamics.tries if progress <= 1 else 0
        for _ in range(math.ceil(dynamics.horizon ** min(progress, 1))):
            targets = dynamics.targets(values)
            q = effects.added(model.predicted(targets), targets, least_trust)
            before, values = values, np.maximum.reduceat(q - margin, dynamics.starts)
    _log.info("the linear model has %d terms", len(terms))
    terms = basis.widened(terms, earlier, settings.crossed_factors)
    model = _Model(basis, terms, dynamics, effects)
    q = effects.added(model.predicted(targets), targets)
    # In a world that never ends, what lies beyond the horizon is much the same for all states.
    is_endless = dynamics.gamma < 1 and not experience.graph.endings
    beyond = (values - before).mean() / (1 - dynamics.gamma) if is_endless else 0
    some = dynamics.tried[:: -(-len(dynamics.tried) // _MOST_FOR_TREES)]
    limits = Limits(2, settings.significance, settings.max_q_leaves)
    forest = fit_forest(experience, some, q[some] + dynamics.baseline + beyond, limits)
    return Values(
        forest,
        q - margin,
        q + margin,
        effects.variance * ~untried,
        model.errors(targets) * effects.doubt[:, None],
    )


class _Effects:
    """The random effects. `state` and `pair` have their variances, and `noise` a return's."""

    def __init__(
        self, dynamics: Dynamics, state: Floats, pair: Floats, noise: float, sampling: Floats
    ) -> None:
        """`sampling` has the variance of each tried pair's mean return."""
        from scipy import sparse

        tried, size = dynamics.tried, len(dynamics.starts)
        self._dynamics, self._owner = dynamics, dynamics.state_of[tried]
        self._precision = 1 / (pair[tried] + sampling)
        self._trust = pair[tried] * self._precision
        self._evidence = np.bincount(self._owner, self._precision, size) + 1 / state
        self.doubt = np.ones(len(pair))
        """The weight of the model against each pair's own returns."""
        self.doubt[tried] -= self._trust
        self.variance = pair * self.doubt
        # A pair's own scatter is no weight: it would favour the pairs whose returns are sure.
        weights = 1 / (pair.min() + noise / dynamics.tries)
        total = np.bincount(self._owner, weights, size)[self._owner]
        pulled = (1 - 1 / np.sqrt(1 + np.minimum(state.min() * total, 1e4))) / total
        member = sparse.csr_array((np.ones(len(tried)), (np.arange(len(tried)), self._owner)))
        diagonal = sparse.diags_array
        means = diagonal(pulled) @ member @ member.T @ diagonal(weights)
        self.whitening = diagonal(np.sqrt(weights / weights.mean())) @ (
            diagonal(np.ones(len(tried))) - means
        )
        """Least squares after this is generalised least squares."""

    def added(self, predicted: Floats, targets: Floats, least_trust: Floats | float = 0) -> Floats:
        tried, state_of = self._dynamics.tried, self._dynamics.state_of
        surprise = self._precision * (targets - predicted[tried])
        effect = np.bincount(self._owner, surprise, len(self._evidence)) / self._evidence
        q: Floats = predicted + effect[state_of]
        q[tried] += np.maximum(self._trust, least_trust) * (targets - q[tried])
        return q


class _Model:
    def __init__(
        self, basis: Basis, terms: list[Term], dynamics: Dynamics, effects: _Effects
    ) -> None:
        self._state_of, self._whitening = dynamics.state_of, effects.whitening
        self._matrix = matrix = effects.whitening @ basis.matrix(terms)
        self._solving = pseudoinverse(matrix)
        self._taken = np.array([False, *(term.pool is Pool.TAKEN for term in terms)])
        pooled = [basis.values(term) for term in terms if term.pool]
        taken = [basis.values(term) for term in terms if not term.pool]
        self._of_states = np.array([np.ones(len(dynamics.starts)), *pooled])
        self._of_pairs = np.array(taken).reshape(-1, len(dynamics.state_of))

    def predicted(self, targets: Floats) -> Floats:
        coefficients = self._solving @ (self._whitening @ targets)
        baseline = coefficients[~self._taken] @ self._of_states
        q: Floats = baseline[self._state_of] + coefficients[self._taken] @ self._of_pairs
        return q

    def errors(self, targets: Floats) -> Floats:
        """From White's covariance of the advantage's coefficients."""
        targets = self._whitening @ targets
        influence = self._solving[self._taken] * (
            targets - self._matrix @ (self._solving @ targets)
        )
        variances, axes = np.linalg.eigh(influence @ influence.T)
        errors: Floats = self._of_pairs.T @ (axes * np.sqrt(np.maximum(variances, 0)))
        return errors


def _effects(dynamics: Dynamics, values: Floats, model: _Model, settings: Settings) -> _Effects:
    """Variances by the method of moments. Only repeats can tell an effect from noise."""
    tries, targets = dynamics.tries, dynamics.targets(values)
    residuals = targets - model.predicted(targets)[dynamics.tried]
    scatter, repeated = dynamics.scatter(values), tries > 1
    states = dynamics.state_of[dynamics.tried]
    others = np.bincount(states)[states] - 1
    gaps = (np.bincount(states, residuals)[states] - residuals) / np.maximum(others, 1)
    shared = residuals * gaps
    squares = residuals**2 - scatter / np.maximum(tries * (tries - 1), 1)
    state, pair = _surely(shared[others > 0]), _surely((squares - shared)[repeated])
    single = max((squares[~repeated] - state - pair).sum(), 0)
    least = 1e-12 * float(targets.var()) + 1e-100
    noise = (scatter.sum() + single) / np.maximum(tries - 1, 1).sum() + least
    # Near a rare reward returns vary far more than elsewhere, and so do the effects.
    size = len(dynamics.starts)
    local = (np.bincount(states, scatter, size) + 2 * noise) / (
        np.bincount(states, tries - 1, size) + 2
    )
    local = np.maximum(local, noise)
    sampling = (scatter + 2 * local[states]) / (tries + 1) / tries
    # What recurs may always depart from the model, or values would not spread where it is blind.
    recurs = np.bincount(dynamics.tried, tries, len(dynamics.state_of))
    visits = np.add.reduceat(recurs, dynamics.starts)
    for_states, for_pairs = settings.least_effects
    of_states = np.maximum(state, for_states * local * (1 - 1 / np.maximum(visits, 1)))
    of_pairs = for_pairs * local[dynamics.state_of] * (1 - 1 / np.maximum(recurs, 1))
    of_pairs = np.maximum(pair, of_pairs)
    return _Effects(dynamics, of_states + least, of_pairs + least, noise, sampling)


def _surely(samples: Floats) -> float:
    """Their mean less its standard error, and not below 0."""
    return max(samples.mean() - samples.std() / math.sqrt(len(samples)), 0) if len(samples) else 0
