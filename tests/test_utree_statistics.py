"""UTree's mathematics, against SciPy and values worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from relrl_logic import RelRLError
from relrl_logic.agents.utree import effective_sample_size, ks
from relrl_logic.agents.utree.autocorrelation import thinned
from relrl_logic.agents.utree.instances import Arrays
from relrl_logic.agents.utree.settings import sample_size
from relrl_logic.agents.utree.values import fringe_targets, solve


def drifting(random, count, persistence):
    return signal.lfilter([1], [1, -persistence], random.normal(size=count))


@given(st.integers(0, 2**30), st.integers(2, 80), st.sampled_from([0, 1, 9]))
def test_distances_and_p_values_are_scipys(seed, count, decimals):
    random = np.random.default_rng(seed)
    targets, strata = random.normal(size=count).round(decimals), 3 * random.integers(3, size=count)
    outcomes = random.random((count, 3)) < [0.1, 0.5, 1]
    found = ks.compare(targets, strata, outcomes)
    for (row, column), distance in np.ndenumerate(found.distance):
        inside = strata == np.unique(strata)[row]
        yes, no = targets[inside & outcomes[:, column]], targets[inside & ~outcomes[:, column]]
        if not len(yes) or not len(no):
            assert found.log_p[row, column] == 0
            continue
        expected = stats.ks_2samp(yes, no).statistic
        scaled = expected * np.sqrt(len(yes) * len(no) / inside.sum())
        assert distance == pytest.approx(expected)
        assert found.log_p[row, column] == pytest.approx(stats.kstwobign.logsf(scaled), abs=1e-9)
        assert found.gap[row, column] == pytest.approx(yes.mean() - no.mean())


def test_p_does_not_underflow():
    assert ks.log_kolmogorov(np.array([5.0]))[0] == pytest.approx(stats.kstwobign.logsf(5))
    targets = np.arange(20_000.0)
    found = ks.compare(targets, np.zeros(20_000, int), (targets < 10_000)[:, None])
    assert found.log_p[0, 0] == pytest.approx(np.log(2) - 10_000)


@given(st.lists(st.integers(1, 40), min_size=4, max_size=4))
def test_the_tail_test_is_a_cautious_g_test(table):
    targets, holds = np.repeat([1.0, 0, 1, 0], table), np.repeat([True, True, False, False], table)
    bound = ks.compare(targets, np.zeros(len(holds), int), holds[:, None]).tail_log_p[0, 0]
    g = stats.chi2_contingency([table[:2], table[2:]], False, "log-likelihood")
    assert bound == pytest.approx(min(np.log(2) - g.statistic / 2, 0), abs=1e-9)
    assert np.exp(bound) >= g.pvalue


def test_strata_combine_by_the_better_of_fisher_and_bonferroni():
    p = np.array([[0.01, 1e-9], [0.02, 1], [0.01, 1]])
    expected = [2 * stats.combine_pvalues(p[:, 0]).pvalue, 2 * 3e-9]
    assert np.exp(ks.combined(np.log(p), p > 0)) == pytest.approx(expected)


def test_the_sample_size_is_rounded_up():
    assert (sample_size(0.99, 0.01), sample_size(0.99, 0.001)) == (459, 4603)


def test_effective_sample_size_sees_autocorrelation():
    random = np.random.default_rng(0)

    def size(persistence):
        targets, outcomes = (drifting(random, 1000, persistence) for _ in range(2))
        return effective_sample_size(targets, outcomes > 0)

    assert 850 < size(0) < 1200
    assert size(0.95) < 250


@pytest.mark.parametrize(
    ("targets", "outcomes"),
    [([1, 2], [True, False]), (range(20), [True] * 20), (["a"] * 20, [True, False] * 10)],
)
def test_effective_sample_size_refuses_unusable_series(targets, outcomes):
    with pytest.raises(RelRLError, match="targets"):
        effective_sample_size(targets, outcomes)


def test_thinning_spares_independent_instances_and_removes_false_splits():
    random, zeros = np.random.default_rng(0), np.zeros(1000, int)
    assert len(thinned(random.random(1000), random.random(1000) < 0.5, zeros, zeros, random)) > 950
    false = np.zeros(2)
    for _ in range(40):
        targets, holds = drifting(random, 1000, 0.97), drifting(random, 1000, 0.97) > 0
        for number, kept in enumerate([zeros == 0, thinned(targets, holds, zeros, zeros, random)]):
            found = ks.compare(targets[kept], zeros[kept], holds[kept, None])
            false[number] += found.log_p[0, 0] < np.log(0.01)
    assert false[0] >= 15
    assert false[1] <= 1


def experience(offers, chosen, rewards, following, episodes):
    """A store in which each decision has one row, and `offers` lists its columns."""
    lengths, numbers = list(map(len, offers)), np.arange(len(offers))
    return Arrays(
        numbers,
        0 * numbers,
        np.cumsum([0, *lengths]),
        np.repeat(numbers, lengths),
        np.concatenate(offers),
        *map(np.array, (chosen, rewards, following, episodes)),
    )


def test_backups_use_the_next_offer_and_stop_at_termination():
    # Decisions 1 and 2 share a leaf, but only 1 offers action 2, which pays 10.
    data = experience(
        [[1, 2], [1, 2], [1]], [0, 3, 1, 4], [1.0, 10, 0, 2], [1, -1, 2, -1], [0, 0, 1, 1]
    )
    values = solve(data, np.array([0, 1, 1]), gamma=0.5, trace=0)
    assert values.q.tolist() == [1 + 0.5 * 10, 0.5 * 2, 2, 10]
    assert values.targets.tolist() == [6, 10, 1, 2]


def test_a_loop_converges_to_its_discounted_sum():
    data = experience([[1]], [0, 0], [0.1 + 0.2, 0.3], [0, 0], [0, 0])
    values = solve(data, np.array([0]), gamma=0.9, trace=0.8)
    assert values.q[0] == pytest.approx(3, abs=1e-5)
    assert values.targets[0] == values.targets[1]


def test_traces_see_through_a_leaf_that_hides_the_state():
    # Both first actions lead to the same leaf, which pays 1 only after the first of them.
    data = experience([[1, 2], [1]], [0, 2, 1, 2], [0.0, 1, 0, 0], [1, -1, 1, -1], [0, 0, 1, 1])
    assert solve(data, np.array([0, 1]), 1, trace=0).q.tolist() == [0.5, 0.5, 0.5]
    assert solve(data, np.array([0, 1]), 1, trace=0.8).q == pytest.approx([0.9, 0.1, 0.5], abs=1e-3)


@pytest.mark.parametrize(("optimism", "q"), [(0, [-2, -3]), (2, [-1, 0]), (3, [0, 0])])
def test_an_action_is_worth_nothing_at_least_until_it_has_been_tried_enough(optimism, q):
    data = experience([[1, 2]], [0, 0, 1], [-1.0, -1, -2], [0, 0, 0], [0, 0, 0])
    values = solve(data, np.array([0]), gamma=0.5, trace=0, optimism=optimism)
    assert values.q == pytest.approx(q, abs=1e-5)


@pytest.mark.parametrize("optimism", [0, 14])
def test_a_fringe_that_is_the_whole_tree_gets_the_targets_of_value_iteration(optimism):
    random, steps = np.random.default_rng(0), np.arange(90)
    following = np.where(steps % 30 == 29, -1, steps + 1)
    chosen, rewards = 2 * steps + random.integers(2, size=90), random.normal(-1, size=90)
    data = experience([[1, 2]] * 90, chosen, rewards, following, steps // 30)
    leaves = random.integers(3, size=90)
    before, after = (solve(data, each, 0.9, 0, optimism) for each in (0 * leaves, leaves))
    assert fringe_targets(data, before, steps, leaves) == pytest.approx(after.targets, abs=1e-4)
    assert before.targets != pytest.approx(after.targets, abs=0.01)
