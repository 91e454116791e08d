"""Learn how a slippery blocks world works while acting in it, then plan with what was learned."""

from relrl_logic import Bias, LookaheadAgent, evaluate
from relrl_logic.worlds import BlocksWorld

world = BlocksWorld(blocks=4, goal="on", moves="all", slip=0.2, extra_steps=20)
agent = LookaheadAgent(Bias.builtin("blocks"), seed=0).learn(world, episodes=80)

print(agent.model.draw("precondition"), end="\n\n")

state, _ = BlocksWorld(start=["ab", "c"], pair="ca").reset(seed=0)
print("After move(b, c):")
for atom, chance in agent.model.probabilities(state, ("move", "b", "c")).items():
    print(f"  {chance:.2f}  {atom}")

larger = BlocksWorld(blocks=7, goal="on", moves="all", slip=0.2)
print(f"\nLooking {agent.depth} steps ahead among 7 blocks:")
print(evaluate(agent, larger, episodes=5, seed=1, max_steps=20, method="plan"))
