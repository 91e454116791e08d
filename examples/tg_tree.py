"""The incremental TG tree alone: it learns how a move changes the number of towers."""

import random

from relrl_logic import Bias
from relrl_logic.trees import TGTree
from relrl_logic.worlds import BlocksWorld

tree = TGTree(Bias.builtin("blocks"))
world = BlocksWorld(blocks=4, goal="stack")
chance = random.Random(0)

for seed in range(400):
    state, _ = world.reset(seed=seed)
    action = chance.choice(world.actions())
    following, *_ = world.step(action)
    towers = sum(fact[0] == "clear" for fact in following)
    tree.learn_one(state, action, towers - sum(fact[0] == "clear" for fact in state))

print("How a move changes the number of towers:")
print(tree.draw())
