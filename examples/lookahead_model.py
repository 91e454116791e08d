"""Fit a model of logistics on a log of random actions, and use it in a larger world."""

import random

from relrl_logic import Bias
from relrl_logic.agents.lookahead import WorldModel
from relrl_logic.worlds import Logistics


def wander(world, episodes):
    dice = random.Random(0)
    for episode in range(episodes):
        state, _ = world.reset(seed=episode)
        ended = False
        while not ended:
            offer = world.actions()
            action = dice.choice(offer)
            following, reward, terminated, truncated, _ = world.step(action)
            yield state, action, reward, following, terminated, offer
            state, ended = following, terminated or truncated


model = WorldModel(Bias.builtin("logistics")).fit(wander(Logistics(2, 2, 3, time_limit=30), 25))
print(model.to_prolog("box_in_city", "unload_box_on_truck"))
for predicate, score in model.score(wander(Logistics(8, 4, 6, time_limit=100), 2)).items():
    print(f"% {predicate}: {score.false_positives + score.false_negatives} false atoms")
