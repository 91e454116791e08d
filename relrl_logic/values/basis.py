"""Chooses the terms of a linear model of Q, by stepwise regression.

A term is a product of features. It counts for the action taken, or is pooled over all the actions
on offer, and then describes the state. So the state's value, which varies most, is explained
apart from what the choice adds to it.
"""

import itertools
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Floats, Ints
from relrl_logic.settings import Settings
from relrl_logic.values.design import Block

_MOST_FACTORS = 3
_PARENTS = 10
_BEST_OF_A_FAMILY = 4
_FEWEST = 5
_TINY = 1e-6


class Pool(IntEnum):
    TAKEN = 0
    SUM = 1
    ANY = 2


class Term(NamedTuple):
    block: int
    factors: tuple[int, ...]
    """Columns of the block. `~column` stands for one less it."""
    pool: Pool


class Basis:
    """`tried` are the pairs that have a target."""

    def __init__(self, blocks: Sequence[Block], state_of: Ints, tried: Ints) -> None:
        self._blocks, self._state_of, self._tried = blocks, state_of, tried
        self._states = state_of[-1] + 1

    def _product(self, block: int, factors: Sequence[int]) -> Any:
        columns = self._blocks[block].columns
        product = columns[:, 0].copy()
        for factor in factors:
            product *= columns[:, factor] if factor >= 0 else 1 - columns[:, ~factor]
        return product

    def values(self, term: Term) -> Floats:
        """For each pair if the term is about the action taken, and otherwise for each state."""
        block, product = self._blocks[term.block], self._product(term.block, term.factors)
        if term.pool is Pool.TAKEN and block.pairs is not None:
            return np.bincount(block.pairs, product, len(self._state_of)).astype(np.float64)
        sums = np.bincount(block.state, product * block.size, self._states).astype(np.float64)
        return sums if term.pool is Pool.SUM else np.minimum(sums, 1)

    def matrix(self, terms: Sequence[Term]) -> Floats:
        """By tried pair: 1, and then each term."""
        states = self._state_of[self._tried]
        columns = [self.values(t)[states if t.pool else self._tried] for t in terms]
        return np.column_stack([np.ones(len(states)), *columns])

    def improved(
        self, terms: list[Term], targets: Floats, whitening: Any, settings: Settings
    ) -> list[Term]:
        """The significant ones among these terms and their extensions, most important first.

        `whitening` makes the errors of the tried pairs independent and alike.
        """
        targets, matrix = whitening @ targets, whitening @ self.matrix(terms)
        residuals = whitening.T @ (targets - matrix @ (pseudoinverse(matrix) @ targets))
        residuals /= abs(residuals).max() or 1
        promising = self._promising(terms, residuals, whitening.diagonal() ** 2)
        candidates = dict.fromkeys([*terms, *promising])
        ordered = sorted(candidates, key=lambda term: len(term.factors))
        lengths = np.array([1, *(max(len(term.factors), 1) for term in ordered)])
        chosen = _stepwise(whitening @ self.matrix(ordered), targets, lengths, settings)
        return [ordered[column - 1] for column in chosen[1:]]

    def widened(self, terms: list[Term], earlier: list[Term], most: int) -> list[Term]:
        """These terms, the `earlier` ones, and products of the advantage's first `most` factors.

        A feature that matters for some actions would otherwise be trusted for all the others.
        """
        used = [(t.block, max(f, ~f)) for t in terms + earlier if not t.pool for f in t.factors]
        extra = earlier + [
            Term(block, tuple(sorted({first, second})), Pool.TAKEN)
            for (block, first), (other, second) in itertools.combinations_with_replacement(
                list(dict.fromkeys(used))[:most], 2
            )
            if block == other
        ]
        extra = [term for term in dict.fromkeys(extra) if term not in terms]
        matrix = self.matrix([*terms, *extra])
        span, kept = np.linalg.qr(matrix[:, : len(terms) + 1])[0], list(terms)
        for term, column in zip(extra, matrix.T[len(terms) + 1 :], strict=True):
            rest = column - span @ (span.T @ column)
            # It must be new, and in more than a few rows.
            if rest @ rest > 1e-4 * (column @ column) and rest @ rest > _FEWEST * (rest**2).max():
                span = np.column_stack([span, rest / np.linalg.norm(rest)])
                kept.append(term)
        return kept

    def _promising(self, terms: list[Term], residuals: Floats, weights: Floats) -> Iterator[Term]:
        """The features, and products of one with a term, that explain most of what is left."""
        from scipy import sparse

        short = [term[:2] for term in terms if 0 < len(term.factors) < _MOST_FACTORS]
        parents = list(dict.fromkeys(short))[:_PARENTS]
        parents += [(block, (~factors[0],)) for block, factors in parents if len(factors) == 1]
        scale = np.sqrt(weights)[:, None]
        span = scale * np.linalg.qr(self.matrix(terms) * scale)[0]
        of_pairs = np.column_stack([weights, residuals, span]).astype(np.float32)
        of_states = np.zeros((self._states, of_pairs.shape[1]), np.float32)
        np.add.at(of_states, self._state_of[self._tried], of_pairs)
        for number, factors in dict.fromkeys([*enumerate([()] * len(self._blocks)), *parents]):
            block, product = self._blocks[number], self._product(number, factors)
            rows = np.flatnonzero(product)
            counts = (product * block.size).astype(np.float32)[rows]
            pooling = sparse.csr_array(
                (counts, (block.state[rows], rows)), (self._states, len(product))
            )
            sums = pooling @ block.columns
            gains = {Pool.SUM: _gains(sums, of_states)}
            if not factors:
                gains[Pool.ANY] = _gains(np.minimum(sums, 1), of_states)
            if block.pairs is not None:
                _, own, tried = np.intersect1d(block.pairs[rows], self._tried, True, True)
                taken = block.columns[rows[own]] * product[rows[own], None]
                gains[Pool.TAKEN] = _gains(taken, of_pairs[tried])
            for pool, gain in gains.items():
                best = np.argsort(-gain, kind="stable")[: _BEST_OF_A_FAMILY * (1 if factors else 4)]
                for column in best[gain[best] > 0].tolist():
                    yield Term(number, tuple(sorted({*factors, column} - {0})), pool)


def _gains(columns: Any, known: Any) -> Any:
    """`known` has each row's weight, its residual, and its part in what is spanned already."""
    cross, size = known[:, 1:].T @ columns, known[:, 0] @ np.square(columns)
    rest = size - np.square(cross[1:]).sum(axis=0)
    return np.where(rest > 1e-4 * size, cross[0] ** 2 / np.maximum(rest, _TINY), 0)


def pseudoinverse(matrix: Floats) -> Floats:
    """Of a tall matrix whose columns differ in scale, and none of which is 0."""
    unit = matrix / (lengths := np.linalg.norm(matrix, axis=0))
    inverse = np.linalg.pinv(unit.T @ unit, 1e-12, hermitian=True) / lengths[:, None]
    solving: Floats = inverse @ unit.T
    return solving


def _stepwise(matrix: Floats, targets: Floats, lengths: Ints, settings: Settings) -> list[int]:
    """Columns that each explain more than chance would, beginning with the first.

    The evidence is a squared t statistic with White's variance, since noise differs widely
    between states. A column that only a few rows have can never reach the bar.
    """
    # There are many more long products, so one of them fits by chance more easily.
    bars, handicaps = settings.term_evidence + 3 * (lengths - 1), settings.product_handicap**lengths
    gram, cross = matrix.T @ matrix, matrix.T @ targets
    size = gram.diagonal().copy()
    # `rest` is each column less its projection on the chosen ones, as a mix of all columns.
    rest, chosen, residuals = np.eye(len(size)), list[int](), targets
    free = np.ones(len(size), np.bool_)
    column, misses = 0, 0
    while len(chosen) <= settings.max_terms and misses < 10:
        used = np.array([*chosen, column])
        own = matrix[:, used] @ rest[used, column]
        parts = own * residuals
        free[column] = False
        if chosen and parts.sum() ** 2 <= bars[column] * (parts @ parts):
            misses += 1
        else:
            chosen.append(column)
            shares = gram[column] / gram[column, column]
            residuals = residuals - own * (cross[column] / gram[column, column])
            rest -= np.outer(rest[:, column], shares)
            cross = cross - cross[column] * shares
            gram = gram - np.outer(gram[column], shares)
        free &= gram.diagonal() > _TINY * size
        gains = np.where(free, handicaps * cross**2 / np.where(free, gram.diagonal(), 1), 0)
        # Of columns that are as good, the first is the simplest.
        column = int(np.argmax(gains >= (1 - _TINY) * gains.max()))
        if gains[column] <= 1e-18 * (targets @ targets):
            break
    return _pruned(matrix, targets, bars, chosen)


def _pruned(matrix: Floats, targets: Floats, bars: Any, chosen: list[int]) -> list[int]:
    """Drops the columns that later ones have made insignificant."""
    while len(chosen) > 1:
        own = matrix[:, chosen]
        solving = pseudoinverse(own)
        coefficients = solving @ targets
        variances = solving**2 @ (targets - own @ coefficients) ** 2
        evidence = coefficients**2 / (variances + 1e-300)
        weakest = 1 + int(np.argmin(evidence[1:] / np.take(bars, chosen[1:])))
        if evidence[weakest] >= bars[chosen[weakest]] / 2:
            break
        del chosen[weakest]
    return chosen
