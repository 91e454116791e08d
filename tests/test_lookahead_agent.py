import copy

import pytest
from agent_checks import AgentChecks, wander
from model_support import CORRIDOR_BIAS, Scripted, corridor
from support import swipl

from relrl_logic import Bias, LookaheadAgent, RelRLError, evaluate
from relrl_logic.logic.terms import atom_text
from relrl_logic.worlds import BlocksWorld, Logistics


class TestLookaheadAgent(AgentChecks):
    agent_class = LookaheadAgent
    episodes = 16

    def world(self):
        return BlocksWorld(3, "on", moves="all", extra_steps=10)

    def larger_world(self):
        return BlocksWorld((4, 7), "on", moves="all")

    def test_lookahead_finds_the_shortest_way(self):
        agent = self.make().learn(self.world(), episodes=40)
        assert agent.depth == 2
        assert evaluate(agent, self.world(), episodes=20, method="plan").optimal_rate == 1

    def test_planning_learns_nothing_and_repeats_itself(self):
        agent = self.trained()
        before = agent.to_json()
        for state, offer in wander(self.larger_world(), 2, steps=2):
            assert agent.plan(state, offer, depth=3) == agent.plan(state, offer, depth=3)
        assert agent.to_json() == before

    def test_the_export_holds_the_model_and_the_values(self, tmp_path):
        agent = self.trained()
        state, _ = BlocksWorld(start=["a", "b", "c"], pair="ab").reset(seed=0)
        best = agent.explain(state, [("move", "a", "b"), ("move", "a", "a")])
        goals = [
            f"q_value({atom_text(best.action)}, Answer)",
            "q_value(move(a, a), Answer)",
            "next_probability(clear(b), move(a, b), Answer)",
        ]
        answers = swipl(tmp_path, agent.to_prolog(), [(state, goal) for goal in goals])
        assert list(map(float, answers)) == [best.value, 0, 0]
        assert "effect_probability" not in agent.to_prolog(values=False)

    def test_among_very_many_actions_the_choices_are_those_among_few(self):
        agent = self.trained()
        world = BlocksWorld(start=["ab", "cd", *"efghijklmnop"], pair="ac", moves="all")
        state, offer = world.reset(seed=0)[0], world.actions()
        assert agent.act(state, offer) == agent.explain(state, offer).action
        idle = [("move", block, block) for block in "ponmlkjihgfe"] * 20
        assert agent.act(state, idle) == agent.explain(state, idle).action

    def test_plan_refuses_bad_input(self):
        state, offer = next(wander(self.world(), 0))
        with pytest.raises(RelRLError, match="depth"):
            self.make().plan(state, offer, depth=-1)
        with pytest.raises(RelRLError, match="a depth needs"):
            self.make().explain(state, offer, depth=1)
        with pytest.raises(RelRLError, match="did you mean 'plan'"):
            self.make().explain(state, offer, method="plam")
        with pytest.raises(RelRLError, match="undeclared action"):
            self.make().plan(state, [("fly", "a")])


def test_the_preset_learns_and_carries_on_from_a_copy(blocks_bias):
    world = BlocksWorld(3, "on", moves="all", extra_steps=10)
    agent = LookaheadAgent(blocks_bias, preset="paper").learn(world, episodes=40)
    twin = copy.deepcopy(agent)
    assert twin.learn(world, episodes=5).to_prolog() == agent.learn(world, episodes=5).to_prolog()
    # Guessing among 16 moves is optimal in under a tenth of the episodes.
    assert evaluate(agent, world, episodes=20, max_steps=6, method="plan").optimal_rate >= 0.5
    assert agent.policy.rules
    assert "best_action/2 does not" in agent.to_prolog()
    assert "afterwards(" in agent.draw()
    for state, offer in wander(world, 1, steps=4):
        values = agent.action_values(state, offer)
        why = agent.explain(state, offer)
        assert agent.act(state, offer) == max(values, key=values.get) == why.action == why.line[0]
        assert why.value == max(values.values())
        assert len(why.line) == 2 or why.ends


def test_options_change_a_preset(blocks_bias):
    settings = LookaheadAgent(blocks_bias, preset="paper", depth=1, dependencies=True).settings
    assert (settings.depth, settings.width, settings.explore_depth) == (1, 2, 1)
    assert (settings.refit, settings.dependencies) == (False, True)


def test_an_untried_model_is_not_trusted(blocks_bias):
    assert LookaheadAgent(blocks_bias).depth == 0
    assert LookaheadAgent(blocks_bias, adaptive=False).depth == 2


def test_q_alone_is_enough_in_a_world_of_few_situations(blocks_bias):
    world = BlocksWorld(5, "unstack")
    agent = LookaheadAgent(blocks_bias, depth=0, cautious=False).learn(world, 25, max_steps=25)
    assert evaluate(agent, world, episodes=10, max_steps=5, method="plan").optimal_rate == 1


def test_learns_logistics():
    world = Logistics(2, 2, 2, time_limit=40)
    agent = LookaheadAgent(Bias.builtin("logistics")).learn(world, episodes=15)
    assert evaluate(agent, world, episodes=8, max_steps=20, method="plan").success_rate == 1


def test_learns_a_world_of_numbers_and_bare_predicates():
    agent = LookaheadAgent(Bias.from_text(CORRIDOR_BIAS)).learn(
        corridor(), episodes=40, max_steps=30
    )
    assert evaluate(agent, corridor(), episodes=20, max_steps=5, method="plan").mean_return == 1


def test_waiting_is_not_pruned_where_it_pays():
    def rule(state, action, _):
        if action == ("walk",):
            return state ^ {("shade",)}, 0, False
        return state, int(("shade",) in state), False

    world = Scripted(lambda _: (), lambda _: [("walk",), ("wait",)], rule)
    bias = Bias.from_text("state(shade). action(walk). action(wait). rmode(shade).")
    agent = LookaheadAgent(bias).learn(world, episodes=15, max_steps=10)
    for method in ("act", "plan"):
        assert evaluate(agent, world, episodes=1, max_steps=10, method=method).mean_return == 9


@pytest.mark.parametrize(
    "options",
    [{"depth": -1}, {"width": 0}, {"budget": 10**7}, {"preset": "papre"}, {"cautious": "yes"}],
)
def test_a_bad_option_is_refused(blocks_bias, options):
    with pytest.raises(RelRLError, match=next(iter(options))):
        LookaheadAgent(blocks_bias, **options)
