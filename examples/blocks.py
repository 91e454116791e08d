"""Learn on 3 to 5 blocks, read the program, and score it on 50."""

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import BlocksWorld

agent = FittedAgent(Bias.builtin("blocks"), seed=0)
agent.learn(BlocksWorld(blocks=(3, 4, 5), goal="on"), episodes=200)
print(agent.to_prolog(values=False))

large = BlocksWorld(blocks=50, goal="on")
print(evaluate(agent, large, episodes=5, seed=1), end="\n\n")

state, _ = large.reset(seed=2)
print(agent.explain(state, large.actions()))
