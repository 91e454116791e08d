"""A world written in Prolog: learn on 4 chores, then do 30."""

from pathlib import Path

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import PrologWorld, check_world

folder = Path(__file__).parent / "chores"

world = PrologWorld(folder / "world.pl")
check_world(world)
agent = FittedAgent(Bias.from_file(folder / "bias.pl"), seed=0).learn(world, episodes=50)
print(agent.to_prolog(values=False))
print(evaluate(agent, PrologWorld(folder / "world.pl", chores=30), episodes=20))
