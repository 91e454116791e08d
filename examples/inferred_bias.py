"""Build whole towers with a bias that nobody wrote."""

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import BlocksWorld

world = BlocksWorld(blocks=(3, 4), goal="tower")
bias = Bias.infer(world)  # Bias.infer(world, "towers.pl") also writes the file
print(f"{len(bias.modes)} modes were inferred.\n")

agent = FittedAgent(bias, seed=0).learn(world, episodes=100)
print(agent.to_prolog(values=False))
print(evaluate(agent, BlocksWorld(blocks=20, goal="tower"), episodes=5, max_steps=40))
