"""Operators learned in small worlds must foretell larger ones, which are the judge."""

import numpy as np
import pytest
from goal_domains import training_world, write_domain, write_problem
from support import ROOT

from relrl_logic import Bias
from relrl_logic.data.transitions import Transition
from relrl_logic.data.walks import Walk
from relrl_logic.logic.theory import Theory
from relrl_logic.model.operators.fitting import fit_model
from relrl_logic.queries.facts import Facts
from relrl_logic.training.survey import Walker
from relrl_logic.worlds import BlocksWorld, PDDLWorld, PrologWorld
from relrl_logic.worlds.protocol import Episode

PARCELS = (ROOT / "examples/parcels/world.pl").read_text()
GO = "+robot_at(Robot, To)]) :-"


def walks_in(world, bias, count):
    theory, walks = Theory(bias), []
    for seed in range(count):
        walker = Walker(Walk(None), walks, np.random.default_rng(seed))
        episode = Episode(world, seed, 30)
        while not episode.over:
            state = theory.store(episode.state)
            step = episode.step(walker.choose(state, episode.actions))
            after = theory.store(step.next_state)
            walker.record(Transition(state, *step[1:4], after, step.next_actions, step.terminated))
        walks.append(walker.walk)
    return walks


def learned(world, count=24):
    bias = Bias.infer(world)
    return fit_model(walks_in(world, bias, count), bias)


def mistakes(model, world, *, offers=True):
    """The steps of random play that the model rules out, and the offers that it gets wrong."""
    wrong = []
    for seed in range(3):
        episode, random = Episode(world, seed, 25), np.random.default_rng(seed)
        while not episode.over:
            facts = Facts(episode.state)
            step = episode.step(episode.actions[random.integers(len(episode.actions))])
            foreseen = [outcome.atoms for outcome in model.outcomes(facts, step.action)]
            if step.next_state not in (foreseen or [step.state]):
                wrong.append(step.action)
            wrong += set(model.actions(facts)).symmetric_difference(step.actions) if offers else []
    return wrong


def parcels(folder, *edits, **parameters):
    text = PARCELS
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (path := folder / "world.pl").write_text(text)
    large = {"places": 12, "robots": 3, "parcels": 12}
    return PrologWorld(path, **parameters), PrologWorld(path, **parameters | large)


def test_effects_on_objects_that_no_action_names_and_the_chance_of_failure(tmp_path):
    small, large = parcels(tmp_path, slip=0.3)
    model = learned(small).model
    assert mistakes(model, large) == []
    chances = {operator.action[0]: operator.probability for operator in model.operators}
    assert chances == {"go": pytest.approx(0.7, abs=0.08), "lift": 1, "drop": 1}


def test_conditional_effects_on_any_number_of_objects(tmp_path):
    large = PDDLWorld(write_domain(tmp_path, "case"), write_problem(tmp_path, "case", 6))
    assert mistakes(learned(training_world(tmp_path, "case")).model, large) == []


def test_a_precondition_with_cases():
    assert mistakes(learned(BlocksWorld((3, 4, 5), "tower")).model, BlocksWorld(9, "tower")) == []


def test_another_outcome_by_chance():
    small, large = (BlocksWorld(sizes, "tower", slip=0.25) for sizes in ((3, 4, 5), 9))
    assert mistakes(learned(small).model, large) == []


def test_actions_that_are_on_offer_and_do_nothing():
    small, large = (BlocksWorld(sizes, "tower", moves="all") for sizes in ((3, 4), 5))
    assert mistakes(learned(small, 40).model, large, offers=False) == []


def test_a_capacity(tmp_path):
    below_two = "aggregate_all(count, carries(Robot, _), N), N < 2"
    small, large = parcels(tmp_path, "\\+ carries(Robot, _)", below_two, places=3, parcels=5)
    assert mistakes(learned(small).model, large) == []


def test_a_clock_is_left_out_and_spoils_nothing(tmp_path):
    small, _ = parcels(
        tmp_path,
        *("action(go(", "state(time(number)).\naction(go("),
        *("Fleet, Orders]", "Fleet, Orders, [time(0)]]"),
        *(GO, "+robot_at(Robot, To), -time(T), +time(U)]) :- time(T), U is T + 1,"),
    )
    fitted = learned(small)
    changed = {effect.atom[0] for operator in fitted.model.operators for effect in operator.effects}
    assert (fitted.accuracy, changed) == (1, {"robot_at", "parcel_at", "carries"})
