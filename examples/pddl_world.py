"""From PDDL files to a plan: learn on up to three items, then deliver eight."""

from pathlib import Path

from relrl_logic import Bias, FittedAgent, solve
from relrl_logic.worlds import PDDLWorld

folder = Path(__file__).parent / "courier"

world = PDDLWorld(folder / "domain.pddl", folder / "train")
agent = FittedAgent(Bias.infer(world), seed=0).learn(world, episodes=60)
print(agent.to_prolog(values=False))

solution = solve(agent, folder / "domain.pddl", folder / "test" / "town.pddl")
print(solution if solution.solved else solution.failure)
