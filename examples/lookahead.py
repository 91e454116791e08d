"""Learn a robot's world while acting in it, then plan in a larger one and ask why."""

from pathlib import Path

from relrl_logic import Bias, LookaheadAgent, evaluate
from relrl_logic.worlds import PrologWorld

folder = Path(__file__).with_name("carrier")
agent = LookaheadAgent(Bias.from_file(folder / "bias.pl"), seed=0)
agent.learn(PrologWorld(folder / "world.pl", balls=[2, 4]), episodes=20, max_steps=60)

print(agent.model.draw("full", "pick"), end="\n\n")

larger = PrologWorld(folder / "world.pl", balls=[6])
state, _ = larger.reset(seed=0)
print(agent.explain(state, larger.actions(), method="plan"), end="\n\n")
print(evaluate(agent, larger, episodes=1, method="plan"))
