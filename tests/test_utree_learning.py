"""What UTreeAgent learns, on worlds whose right answer is known."""

import pytest
from agent_checks import wander
from utree_support import BITS, Bits, MatchToSample, choices_in_swipl, following, nodes_with_tests

import relrl_logic
from relrl_logic import Bias, RelRLError, UTreeAgent, evaluate
from relrl_logic.worlds import ColouredBlocks, TMaze


def asked(agent):
    """The bits that the tree tests."""
    return {node.test.literals[0][1] for node in nodes_with_tests(agent)}


def score(agent, world):
    return evaluate(agent, world, episodes=40, seed=1).mean_return


@pytest.fixture(scope="module")
def matcher():
    agent = UTreeAgent(MatchToSample.bias, history=2, recall=False)
    return agent.learn(MatchToSample(), episodes=150)


@pytest.mark.parametrize("history", [3, 4])
def test_without_recall_the_cue_is_used_only_if_the_history_reaches_it(history):
    agent = UTreeAgent(Bias.builtin("tmaze"), history=history, recall=False)
    agent.learn(TMaze(4, 2), steps=300)
    assert ("steps_ago(4, cue(" in agent.draw()) == (history == 4)
    assert (score(agent, TMaze(4)) == 1) == (history == 4)
    assert "lamp" not in agent.draw()


def test_act_remembers_until_reset_and_explain_does_not():
    agent = UTreeAgent(Bias.builtin("tmaze"), history=1).learn(TMaze(1, 0), steps=200)
    turns, junction = [("go", "left"), ("go", "right")], frozenset({("place", "junction")})
    for turn in turns:
        agent.reset()
        agent.act(frozenset({("cue", turn[1]), ("place", "corridor")}), [("go", "forward")])
        assert agent.explain(junction, turns).action == agent.explain(junction, turns).action
        assert agent.act(junction, turns) == turn


def test_a_variable_links_two_steps_and_carries_over_to_new_objects(matcher):
    assert "steps_ago(2, shown(Colour1)), painted(Item1, Colour1)" in matcher.draw()
    assert score(matcher, MatchToSample(items=9)) == 1


def test_swipl_runs_rules_and_tables_in_past_states(matcher, tmp_path):
    for seed in range(3):
        walk = list(wander(MatchToSample(items=6), seed))
        matcher.reset()
        expected = [str(offer.index(matcher.act(state, offer))) for state, offer in walk]
        assert choices_in_swipl(tmp_path, matcher, walk) == expected


def test_a_past_action_can_be_the_distinction(tmp_path):
    class Alternating(Bits):
        def step(self, action):
            state, _, *rest = super().step(action)
            reward, self.last = self.steps > 1 and action != self.last, action
            return state, float(reward), *rest

    world = Alternating(lambda *_: 0, length=6)
    agent = UTreeAgent(Bits.bias, history=1).learn(world, steps=400)
    assert score(agent, world) == 5
    walk = [(state, [("yes",), ("no",)]) for state, _ in wander(world, 0)]
    assert "".join(choices_in_swipl(tmp_path, agent, walk)) in ("010101", "101010")


@pytest.mark.parametrize(("depth", "bits"), [(1, set()), (2, {"b0", "b1"})])
def test_an_exclusive_or_needs_a_fringe_of_two(depth, bits):
    world = Bits(lambda bits, yes, _: yes == (bits[0] ^ bits[1]))
    agent = UTreeAgent(Bits.bias, history=0, fringe_depth=depth).learn(world, steps=400)
    assert asked(agent) == bits
    assert (score(agent, world) == 1) == bool(bits)


def test_pure_noise_is_not_split():
    world = Bits(lambda bits, yes, random: random.normal(), length=None)
    agents = [UTreeAgent(Bits.bias, seed=seed, history=1) for seed in range(3)]
    assert [agent.learn(world, steps=600).leaf_count for agent in agents] == [1, 1, 1]


def test_it_learns_within_one_endless_episode_of_uncertain_rewards_and_bounded_memory():
    world = Bits(lambda bits, yes, random: random.random() < (0.8 if yes == bits[2] else 0.2), None)
    agent = UTreeAgent(Bits.bias, history=1, memory=500, warmup=0, epsilon=0.5)
    agent.learn(world, steps=1500, max_steps=10**6)
    assert (agent.progress.episodes, asked(agent)) == (1, {"b2"})
    assert 350 < agent.instance_count <= 500


def test_forgetting_takes_whole_episodes_and_survives_saving(tmp_path):
    agent, sizes = UTreeAgent(Bias.builtin("tmaze"), history=2, memory=100), []
    agent.learn(TMaze(2, 1), episodes=80, callback=lambda _: sizes.append(agent.instance_count))
    assert max(sizes) <= 100
    assert all(size % 3 == 0 for size in sizes)
    agent.save(tmp_path / "agent.relrl")
    both = [agent, relrl_logic.load(tmp_path / "agent.relrl")]
    first, second = (each.learn(TMaze(2, 1), episodes=40).to_prolog() for each in both)
    assert first == second


@pytest.mark.parametrize(
    ("options", "bits"),
    [
        ({}, {"b1"}),
        ({"adapt": False, "memory": 300}, {"b1"}),
        ({"restructure": False}, {"b0", "b1"}),
    ],
)
def test_after_a_change_obsolete_tests_leave_by_restructuring(options, bits):
    agent = UTreeAgent(Bits.bias, history=0, **options).learn(following(0), steps=400)
    assert asked(agent) == {"b0"}
    agent.learn(following(1), steps=700)
    assert (asked(agent), score(agent, following(1))) == (bits, 1)


def test_an_obsolete_test_sinks_through_an_exclusive_or():
    agent = UTreeAgent(Bits.bias, history=0).learn(following(0), steps=400)
    agent.learn(Bits(lambda bits, yes, _: yes == (bits[1] ^ bits[2])), steps=900)
    assert (asked(agent), agent.leaf_count) == ({"b1", "b2"}, 4)


def test_the_paper_preset_learns_but_pooling_hides_swapped_actions():
    options = {"history": 0, "preset": "paper", "epsilon": 1}
    assert asked(UTreeAgent(Bits.bias, **options).learn(following(0), steps=300)) == set()
    world = Bits(lambda bits, yes, _: 2 * bits[0] + (yes == bits[0]))
    agent = UTreeAgent(Bits.bias, **options).learn(world, steps=300)
    assert asked(agent) == {"b0"}
    assert [agent.act(frozenset(s), world.actions())[0] for s in ({("bit", "b0")}, ())] == [
        "yes",
        "no",
    ]


def test_the_paper_preset_acts_at_random_until_it_has_a_distinction():
    taken = []
    world = Bits(lambda bits, yes, _: taken.append(yes) or yes)
    UTreeAgent(Bits.bias, history=0, preset="paper", epsilon=0).learn(world, steps=120)
    assert 20 < sum(taken[60:]) < 40


def test_the_paper_preset_gives_a_node_its_best_test_with_no_margin():
    agent = UTreeAgent(Bits.bias, history=0, preset="paper")
    agent.learn(Bits(lambda bits, *_: bits[0]), steps=200)
    assert asked(agent) == {"b0"}
    agent.learn(Bits(lambda bits, *_: bits[1]), steps=260)
    assert nodes_with_tests(agent)[0].test.literals == (("bit", "b1"),)


@pytest.mark.parametrize("lifted", [False, True])
def test_green_goes_on_red_with_ground_or_lifted_actions(lifted):
    world = ColouredBlocks("goal")
    agent = UTreeAgent(Bias.builtin("coloured_blocks"), history=0, lifted=lifted)
    agent.learn(world, steps=1200)
    assert agent.draw().startswith("move(" if lifted else "history")
    assert evaluate(agent, world, episodes=40, seed=1).optimal_rate == 1


def test_a_mode_keeps_its_limit_on_every_path():
    bias = Bias.from_text(BITS.replace("rmode(bit(#))", "rmode(1: bit(#))"))
    world = Bits(lambda bits, yes, _: yes * (bits @ [8, 4, 2, 1]))
    tree = UTreeAgent(bias, history=0).learn(world, steps=400).trees()[0][0]
    assert max(len(path.tests) for path in tree.paths) == 1


def test_independent_steps_count_in_full():
    world = Bits(lambda bits, yes, random: bits[0] + random.normal())
    agent = UTreeAgent(Bits.bias, history=0)
    assert agent.effective_sample_sizes() == {}
    shares = agent.learn(world, steps=500).effective_sample_sizes(randomisations=500)
    assert shares == {"bit(b0)": pytest.approx(1, abs=0.3)}


@pytest.mark.parametrize(
    "options",
    [
        {"history": -1},
        {"history": 65},
        {"epsilon": 2},
        {"memory": 5},
        {"k": 1e-9},
        {"alpha": 1},
        {"thinning": 1},
        {"thinning": "some"},
        {"fringe_depth": 9},
        {"lifted": "yes"},
        {"trace": 2},
        {"recall": "all"},
        {"optimism": -1},
        {"preset": "book"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(RelRLError, match=next(iter(options))):
        UTreeAgent(Bits.bias, **options)


def test_names_in_the_bias_do_not_clash_with_the_agents_own():
    with pytest.raises(RelRLError, match="steps_ago/2"):
        UTreeAgent(Bias.from_text(f"{BITS} steps_ago(1, 2)."))
    assert "did__yes" in UTreeAgent(Bias.from_text(f"{BITS} state(did_yes).")).to_prolog()


def test_the_warm_up_repeats_an_action_that_has_paid():
    taken = []

    class Still(Bits):
        """No fact changes, so only the reward tells the actions apart."""

        def step(self, action):
            taken.append(action)
            return frozenset(), float(action == ("yes",)), False, False, {}

    UTreeAgent(Bits.bias, history=0, warmup=10**9).learn(Still(None), steps=200)
    assert taken.count(("yes",)) > 160  # nine in ten, since a fifth of the steps are uniform
