"""What every agent promises. Each agent's tests subclass `AgentChecks`."""

import copy
import json
import os
import pickle
import signal
import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import choice_query, python, swipl

import relrl_logic
from relrl_logic import Bias, RelRLError, RelRLWarning, evaluate
from relrl_logic.worlds import BlocksWorld


class Tampered:
    """A world whose steps pass through a function."""

    def __init__(self, world, change=lambda step: step, extra_actions=()):
        self.world, self.change, self.extra_actions = world, change, list(extra_actions)

    def reset(self, seed=None):
        return self.world.reset(seed=seed)

    def step(self, action):
        return self.change(self.world.step(action))

    def actions(self):
        return self.world.actions() + self.extra_actions


def wander(world, seed, steps=6):
    """The states and offers along a random walk."""
    random = np.random.default_rng(seed)
    state, _ = world.reset(seed=seed)
    for _ in range(steps):
        offer = world.actions()
        yield state, [offer[index] for index in random.permutation(len(offer))]
        state, _, terminated, truncated, _ = world.step(offer[random.integers(len(offer))])
        if terminated or truncated:
            return


class AgentChecks:
    agent_class = None
    episodes = 40
    """Enough to grow some tests, and even."""

    def bias(self):
        return Bias.builtin("blocks")

    def world(self):
        return BlocksWorld((3, 4), "on")

    def larger_world(self):
        return BlocksWorld((4, 7, 12), "on")

    def make(self, seed=0, **options):
        return self.agent_class(self.bias(), seed=seed, **options)

    def trained(self):
        cls = type(self)
        if "_trained" not in vars(cls):
            cls._trained = self.make().learn(self.world(), episodes=self.episodes)
        return cls._trained

    def exported_choices(self, folder, agent, walk):
        """Positions chosen by plain swipl. An agent with memory also passes its history."""
        return swipl(folder, agent.to_prolog(), [choice_query(*offer) for offer in walk])

    def test_learns_something(self):
        assert self.trained().diagnosis() is None
        assert self.trained().leaf_count > 1

    def test_the_seed_decides_the_result_in_any_process(self):
        cls = type(self)
        code = f"from {cls.__module__} import {cls.__name__} as C; print(C().trained().to_prolog())"
        other = python("-c", code, PYTHONHASHSEED="4242")
        assert other.stdout == self.trained().to_prolog() + "\n", other.stderr

    def test_another_seed_gives_other_experience(self):
        first, second = (self.make(seed).learn(self.world(), episodes=4) for seed in (0, 1))
        assert first.to_json()["learned"] != second.to_json()["learned"]

    def test_two_calls_equal_one_across_evaluation_and_saving(self, tmp_path):
        half = self.make().learn(self.world(), episodes=self.episodes // 2)
        evaluate(half, self.world(), episodes=2, seed=1, max_steps=10)
        half.save(tmp_path / "half.relrl")
        loaded = relrl_logic.load(tmp_path / "half.relrl")
        assert loaded.to_prolog() == half.to_prolog()
        for agent in (half, loaded):
            assert agent.learn(self.world(), episodes=self.episodes // 2) is agent
            assert agent.to_prolog() == self.trained().to_prolog()

    def test_learns_for_an_exact_number_of_steps(self):
        assert self.make().learn(self.world(), steps=37).progress.steps == 37

    def test_an_endless_episode_is_cut_off(self):
        endless = Tampered(self.world(), lambda step: (step[0], 0, False, False, {}))
        agent = self.make().learn(endless, episodes=2, max_steps=15)
        assert (agent.progress.steps, agent.progress.cut_off) == (30, 2)
        assert "no reward was seen in 30 steps, with 2 episodes cut off" in agent.diagnosis()

    def test_copies_are_independent(self):
        original = self.trained()
        before = original.to_prolog()
        twin = pickle.loads(pickle.dumps(original))
        assert twin.to_prolog() == before
        copy.deepcopy(original).learn(self.world(), episodes=2)
        assert original.to_prolog() == before

    def test_plain_swipl_chooses_as_act_does(self, tmp_path):
        agent, world = self.trained(), self.larger_world()

        @settings(max_examples=6)
        @given(st.integers(0, 2**30))
        def agrees(seed):
            walk = list(wander(world, seed, steps=12))
            agent.reset()
            expected = [str(offer.index(agent.act(state, offer))) for state, offer in walk]
            assert self.exported_choices(tmp_path, agent, walk) == expected

        agrees()

    def test_explain_names_the_choice_and_its_clause(self):
        agent = self.trained()
        program = agent.to_prolog()
        agent.reset()
        for state, offer in wander(self.world(), 3):
            explanation = agent.explain(state, offer)
            assert explanation.action == agent.act(state, offer)
            assert explanation.clause in program
            assert all(name in explanation.clause for name in explanation.bindings)
            assert explanation.action not in [action for action, _ in explanation.runners_up]

    def test_an_untrained_agent_takes_the_first_action(self, tmp_path):
        agent = self.make()
        state, offer = next(wander(self.world(), 0))
        assert agent.act(state, offer) == offer[0]
        assert self.exported_choices(tmp_path, agent, [(state, offer)]) == ["0"]

    @pytest.mark.parametrize("delay", [0.05, 0.4])
    def test_ctrl_c_leaves_the_agent_usable(self, delay, tmp_path):
        agent, world = self.make(), self.world()
        timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
        deadline = time.monotonic() + 60

        def never_hang(_):
            assert time.monotonic() < deadline, "the interrupt was lost"

        timer.start()
        with pytest.raises(KeyboardInterrupt):
            agent.learn(world, episodes=10**6, callback=never_hang)
        agent.save(tmp_path / "stopped.relrl")
        loaded = relrl_logic.load(tmp_path / "stopped.relrl")
        for each in (agent, loaded):
            each.learn(world, episodes=2)
        assert agent.to_prolog() == loaded.to_prolog()

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (lambda step: (step[0], float("nan"), *step[2:]), "NaN"),
            (lambda step: (step[0] | {("on", None, "a")}, *step[1:]), "malformed atom"),
            (lambda step: (step[0] | {"clear(a)"}, *step[1:]), "malformed atom"),
            (lambda step: step[:4], "must return"),
        ],
    )
    def test_a_bad_step_is_refused_and_training_goes_on(self, change, message):
        agent = self.make()
        with pytest.raises(RelRLError, match=message):
            agent.learn(Tampered(self.world(), change), episodes=1)
        assert agent.learn(self.world(), episodes=2).progress.steps > 0

    def test_an_undeclared_action_is_refused(self):
        agent = self.make()
        with pytest.raises(RelRLError, match=r"undeclared action fly\(a\)"):
            agent.learn(Tampered(self.world(), extra_actions=[("fly", "a")]), episodes=1)
        state, offer = next(wander(self.world(), 0))
        with pytest.raises(RelRLError, match="undeclared action"):
            agent.act(state, [*offer, ("fly", "a")])
        with pytest.raises(RelRLError, match="no action"):
            agent.act(state, [])

    def test_undeclared_facts_give_one_warning(self):
        noisy = Tampered(self.world(), lambda step: (step[0] | {("weather", "fine")}, *step[1:]))
        with pytest.warns(RelRLWarning, match="weather/1") as caught:
            self.make().learn(noisy, episodes=3)
        assert len(caught) == 1

    @pytest.mark.parametrize("options", [{"gamma": 1.5}, {"gamma": "high"}, {"seed": -1}])
    def test_a_bad_option_is_refused(self, options):
        with pytest.raises(RelRLError, match=next(iter(options))):
            self.make(**options)

    def test_a_damaged_or_newer_file_is_refused(self, tmp_path):
        path = tmp_path / "agent.relrl"
        self.trained().save(path)
        text = path.read_text()
        for broken, message in [
            (text[: len(text) // 2], "damaged"),
            (text.replace('"seed":0', '"seed":1'), "damaged"),
            (json.dumps(json.loads(text) | {"version": 99}), "newer"),
        ]:
            path.write_text(broken)
            with pytest.raises(RelRLError, match=message):
                relrl_logic.load(path)
