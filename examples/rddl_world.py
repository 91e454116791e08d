"""From RDDL files to rules: learn to water four plants, then look after twelve."""

from pathlib import Path

from relrl_logic import Bias, FittedAgent, Policy, evaluate
from relrl_logic.worlds import RDDLWorld

folder = Path(__file__).parent / "rddl"

small = RDDLWorld(folder / "domain.rddl", folder / "small.rddl")
agent = FittedAgent(Bias.infer(small), seed=0).learn(small, episodes=20)
print(agent.to_prolog(values=False))

large = RDDLWorld(folder / "domain.rddl", folder / "large.rddl")
idle = Policy.from_text("best_action(_, noop).")
for name, policy in {"learned": agent, "doing nothing": idle}.items():
    print(f"{name}: {evaluate(policy, large, episodes=4).mean_return:.0f}")
