"""UTree learns that the cue four steps back matters in a T-maze, and that the lamps do not."""

from relrl_logic import Bias, UTreeAgent, evaluate
from relrl_logic.worlds import TMaze

maze = TMaze(length=4, distractors=3)

for history in (0, 4):
    agent = UTreeAgent(Bias.builtin("tmaze"), seed=0, history=history).learn(maze, steps=1000)
    score = evaluate(agent, maze, episodes=100, seed=1)
    print(f"history={history}: the right arm in {score.success_rate:.0%} of episodes")

print(agent.draw())
