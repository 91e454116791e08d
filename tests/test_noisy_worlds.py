"""Values under chance, what a list gives up, and the choice among lists by their return."""

from dataclasses import replace

import numpy as np
import pytest
import zoo
from test_grammar import BARE, Network
from test_learning_loop import OFFER, PLACES, A, B, at, blank, logged, pair
from test_trials import LOST, WON, run

import relrl_logic
from relrl_logic import Bias, FittedAgent
from relrl_logic.data.costs import Costs
from relrl_logic.data.records import Record
from relrl_logic.policy.decision_list import DecisionList
from relrl_logic.rules.examples import examples_of
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit
from relrl_logic.training.improvement import by_return
from relrl_logic.training.loop import label
from relrl_logic.training.policy_check import PolicyCheck
from relrl_logic.training.trials import Endings, Rival, believed, best_of
from relrl_logic.values.advantages import linear_values
from relrl_logic.values.basis import Basis, Pool, Term
from relrl_logic.values.design import Block
from relrl_logic.values.dynamics import Dynamics


def values_of(experience, gamma=0.5):
    dynamics = Dynamics(experience.graph, settings := Settings(gamma))
    values = linear_values(experience, dynamics, settings)
    return values._replace(q=values.q + dynamics.baseline)


def test_a_small_advantage_is_found_beside_a_large_baseline():
    """No state recurs. Each ripe fruit on offer pays 5 whatever is picked, and picking one 0.5."""
    experience = blank("state(ripe(f)). state(id(n)). action(pick(f)). rmode(ripe(+X)).")
    random, offer, records = np.random.default_rng(0), [("pick", f) for f in "abcd"], []
    for number in range(600):
        ripe = [fruit for fruit in "abcd" if random.random() < 0.5]
        action, state = offer[random.integers(4)], {("id", number), *(("ripe", f) for f in ripe)}
        reward = 5 * len(ripe) + 0.5 * (action[1] in ripe) + random.normal()
        records.append(Record(frozenset(state), action, reward, frozenset(), True, offer))
    experience.add_records(records)
    assert experience.is_noisy
    # The same model, by ordinary least squares.
    rows = [(1, len(r.state) - 1, ("ripe", r.action[1]) in r.state) for r in records]
    inverse = np.linalg.pinv(np.array(rows, float))
    base, each, gain = inverse @ [record.reward for record in records]
    values = values_of(experience)
    mixed = next(r for r in records if len(r.state) == 3)
    pairs = experience.locate(experience.theory.store(mixed.state), offer).pairs
    is_ripe = np.array([("ripe", fruit) in mixed.state for fruit in "abcd"])
    assert values.q[pairs] == pytest.approx(base + 2 * each + gain * is_ripe, abs=0.02)
    error = np.linalg.norm(np.ptp(values.errors[pairs], axis=0))
    assert error == pytest.approx(np.linalg.norm(inverse[2]), rel=0.15)


def test_one_lucky_try_is_not_believed():
    usual = [(place, A, luck, None) for place in range(1, 9) for luck in (-3, 3)]
    experience = logged([*usual, (9, A, 3, None)])
    assert values_of(experience).q[pair(experience, 9, A)] < 1


def test_a_rare_reward_reaches_the_start_of_a_chain_that_no_test_describes():
    steps = [(n, A, 0, there) for n in range(1, 6) for there in (n, n + 1)] * 10
    steps += [(n, B, 1, None) for n in range(1, 7)] * 10 + [(6, A, r, None) for r in (0, 0, 60)]
    experience = logged(steps)
    q = values_of(experience, gamma=1).q
    assert q[pair(experience, 1, A)] > 5 * q[pair(experience, 1, B)] > 0


def test_a_rare_reward_is_not_shrunk_away_by_the_calm_elsewhere():
    calm = [(n, action, 0, None) for n in range(2, 30) for action in OFFER] * 20
    experience = logged([*calm, *[(1, A, r, None) for r in (0, 0, 1)] * 4, *[(1, B, 0, None)] * 12])
    assert values_of(experience).q[pair(experience, 1, A)] > (1 / 3) / 2


def test_where_no_rule_applies_the_first_action_is_charged_if_it_is_worse():
    experience = logged([(1, A, 0, None), (2, A, 0, None)])
    costs = Costs.zero(experience.graph)._replace(regret=np.array([6.0, 0, 0, 4]))
    assert examples_of(experience, costs, Settings()).last_resort.tolist() == [6, 2]


def test_what_a_policy_gives_up_by_hand():
    """Half the episodes start in 1, where a leads to 2. There the offer has two orders."""
    experience = blank(PLACES)
    first, second = (
        Record(at(1), A, 0, at(2), False, OFFER, OFFER),
        Record(at(2), B, 0, at(0), True, OFFER),
    )
    experience.add_records([first, second, second._replace(actions=[B, A])])
    check = PolicyCheck(experience, np.array([1.0, 0, 8, 0]), Settings())
    walk = check.walk(DecisionList(experience.theory, experience.heads))
    assert walk.occupancy == pytest.approx([0.5, 1])
    assert (walk.loss, check.best_walk().loss) == pytest.approx((0.5 * 1 + 0.5 * 8, 0))
    assert check.random_walk().loss == pytest.approx(0.5 * 0.5 + 0.5 * 8)


def returns(*totals):
    return [run("ended", total) for total in totals]


UNSURE, PROMISING = Rival(None), Rival(None, gain=3, error=1)


@pytest.mark.parametrize(
    ("longer", "short_runs", "long_runs", "winner"),
    [
        (UNSURE, returns(1, 5, 9, 2), returns(2, 6.1, 10, 3), 1),
        (UNSURE, returns(1, 5, 9, 2), returns(9, 1, 5, 6), 0),
        (PROMISING, returns(1, 5, 9, 2), returns(9, 1, 5, 6), 1),
        (PROMISING, returns(1, 5, 9, 2), returns(2, 4, 10, 1), 1),
        (PROMISING, returns(1, 5, 9, 2), returns(1, 5, 9, 2), 0),
        (PROMISING, returns(1, 5, 9, 2), returns(0, 4.1, 8, 1), 0),
        (UNSURE, [WON] * 9 + [LOST], [WON] * 10, 1),
        (UNSURE, [WON] * 7 + [LOST] * 3, [WON] * 8 + [LOST] * 2, 0),
    ],
    ids=[
        "better",
        "noise",
        "values decide",
        "not overruled",
        "the same",
        "refuted",
        "never fails",
        "luck",
    ],
)
def test_the_longer_list_wins_only_beyond_noise(longer, short_runs, long_runs, winner):
    assert best_of([UNSURE, longer], [short_runs, long_runs], Endings(), exact=False) == winner


@pytest.mark.parametrize("sizes", [(3,), (2, 3, 4)])
def test_under_chance_values_vouch_for_a_longer_list_only_in_a_world_of_one_size(sizes):
    experience = blank("state(ripe(f)). state(fruit(f)). action(pick(f)). rmode(ripe(+X)).")
    random, records = np.random.default_rng(0), []
    for _ in range(300):
        fruits = "abcd"[: random.choice(sizes)]
        state = frozenset([("ripe", fruits[-1]), *(("fruit", each) for each in fruits)])
        action = (offer := [("pick", each) for each in fruits])[random.integers(len(fruits))]
        reward = (action[1] == fruits[-1]) + random.normal(0, 0.5)
        records.append(Record(state, action, reward, frozenset(), True, offer))
    experience.add_records(records)
    empty, costs = label(experience, Fit.blank(experience.theory), settings := Settings())
    short, longer = rivals = by_return(experience, costs, empty, empty.policy, settings)
    assert longer.gain == pytest.approx(1, abs=0.2)
    assert believed(rivals) is (longer if len(sizes) == 1 else short)


def test_rivals_under_chance_play_more_episodes_than_a_single_list():
    world = zoo.Fruit()
    agent = FittedAgent(Bias.from_text(world.bias)).learn(world, 60)
    agent.settings = replace(agent.settings, trial_episodes=5, contest_episodes=12)
    for count, episodes in ((1, 5), (2, 12)):
        agent._adopt_best([Rival(agent._latest)] * count, world, None)
        assert agent.score.episodes == episodes


def test_without_a_trial_the_values_decide():
    assert believed([UNSURE, PROMISING]) is PROMISING
    assert believed([UNSURE, Rival(None, gain=3, error=2)]) is UNSURE


def test_a_term_that_only_an_earlier_round_chose_stays_once():
    columns = np.column_stack([np.ones(60), np.arange(60) % 2, np.arange(60) % 3 == 0])
    pairs = np.arange(60)
    basis = Basis([Block(columns, pairs // 2, np.ones(60), pairs)], pairs // 2, pairs)
    first, second = (Term(0, (column,), Pool.TAKEN) for column in (1, 2))
    assert basis.widened([first], [first, second, second], 0) == [first, second]
    assert basis.widened([first], [second], 2) == [first, second, Term(0, (1, 2), Pool.TAKEN)]


def test_a_preference_that_hardly_shows_in_small_networks_is_learned():
    agent = FittedAgent(Bias.from_text(zoo.SysAdmin.bias), seed=100)
    agent.settings = replace(agent.settings, trial_steps=1)
    agent.learn(zoo.SysAdmin(), steps=8000)
    links = [("link", *pair) for a, b in ("ac", "bc", "bd") for pair in ((a, b), (b, a))]
    state = frozenset([*links, ("down", "a"), ("down", "b"), ("up", "c"), ("up", "d")])
    assert agent.act(state, [("wait",), *(("reboot", m) for m in "abcd")]) == ("reboot", "b")
    assert 0 <= agent.shortfall.rules < agent.shortfall.random / 10
    assert str(agent.shortfall) in " ".join(agent.to_prolog().replace("% ", "").split())


def test_a_full_graph_forgets_the_same_steps_across_saving(tmp_path):
    def trained(agent, episodes):
        agent.settings = replace(agent.settings, max_noisy_pairs=150, trial_episodes=2)
        return agent.learn(zoo.Fruit(), episodes)

    whole, half = (trained(FittedAgent(Bias.from_text(zoo.Fruit.bias)), n) for n in (120, 70))
    half.save(tmp_path / "half")
    resumed = trained(relrl_logic.load(tmp_path / "half"), 50)
    assert resumed.to_prolog() == whole.to_prolog()
    log = whole.experience.log
    assert (log.size, log.forgotten > 0, len(whole.experience.graph.tries) <= 150) == (
        120,
        True,
        True,
    )


class FewNetworks(Network):
    """So that states recur, and several actions are tried in each."""

    def reset(self, seed=None):
        return super().reset(seed % 100)


def test_an_agent_composes_the_test_that_its_bias_lacks(tmp_path):
    bias = Bias.from_text(BARE)
    FittedAgent(bias).learn(FewNetworks((6,)), 450).save(tmp_path / "agent")
    agent = relrl_logic.load(tmp_path / "agent")
    assert "count_link_up(X, N) :-" in agent.bias.text.removeprefix(bias.text)
    assert zoo.share_of_best_choices(agent, Network((9,))) == 1
