"""Goal rules for a Prolog world, with an inferred bias, tested on a world ten times as large."""

from pathlib import Path

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import PrologWorld

rules = Path(__file__).with_name("parcels") / "world.pl"
small = PrologWorld(rules, places=6, robots=2, parcels=3)
large = PrologWorld(rules, places=60, robots=20, parcels=30)

agent = FittedAgent(Bias.infer(small), seed=0).learn(small, episodes=200)
print(*agent.rule_texts(), sep="\n")
print(evaluate(agent, large, episodes=2))
