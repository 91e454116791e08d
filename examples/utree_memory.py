"""UTree learns in a short T-maze that only the cue matters, and then solves a long one."""

from relrl_logic import Bias, UTreeAgent, evaluate
from relrl_logic.worlds import TMaze

short, long = TMaze(length=4), TMaze(length=50)
agent = UTreeAgent(Bias.builtin("tmaze")).learn(short, steps=400)
print(agent.draw())
score = evaluate(agent, long, episodes=10)
print(f"the right arm, 50 steps after the cue: {score.success_rate:.0%}")

agent.reset()
state, _ = long.reset(seed=0)
for _ in range(50):
    state, *_ = long.step(agent.act(state, long.actions()))
print(agent.explain(state, long.actions()))
