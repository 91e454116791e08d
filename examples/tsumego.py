"""Learns to kill groups in Go, and tries a textbook shape that is larger than any it has met."""

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import TsumeGo

RABBITY_SIX = """
9 X X X X X X -
8 X @ @ @ @ X X
7 X @ . . @ @ X
6 X @ . . . @ X
5 X @ @ . @ @ X
4 X X @ @ @ X X
3 - X X X X X -
  c d e f g h j
"""

agent = FittedAgent(Bias.builtin("tsumego")).learn(TsumeGo(points=5, problems=40), episodes=60)
unseen = evaluate(agent, TsumeGo(points=5, problems=40, split="test"), episodes=20)
print(*unseen.rule_texts, sep="\n")
print(f"Solved {unseen.success_rate:.0%} of the problems with new shapes.\n")

world = TsumeGo(diagram=RABBITY_SIX)
state, _ = world.reset()
print(world.render())
print("The agent plays", agent.act(state, world.actions()))
print("The moves that kill are", world.killing_moves())
