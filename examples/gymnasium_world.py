"""A Gymnasium environment, described by atoms: cross the frozen lake without falling in."""

import gymnasium

from relrl_logic import Bias, FittedAgent, evaluate
from relrl_logic.worlds import GymWorld

BIAS = """
state(tile(direction, kind)).
state(goal_lies(direction)).
action(go(direction)).
rmode(tile(+Direction, #[ice, hole, goal])).
rmode(goal_lies(+Direction)).
"""
STEPS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
KINDS = {"S": "ice", "F": "ice", "H": "hole", "G": "goal"}


def lake(*rows):
    def atoms(observation):
        row, column = divmod(observation, len(rows))
        for direction, (down, right) in STEPS.items():
            if 0 <= row + down < len(rows) and 0 <= column + right < len(rows):
                yield "tile", direction, KINDS[rows[row + down][column + right]]
                if down + right > 0:  # The goal is in the bottom right corner.
                    yield "goal_lies", direction

    env = gymnasium.make("FrozenLake-v1", desc=list(rows), is_slippery=False)
    actions = [("go", direction) for direction in STEPS]
    # An episode also ends in a hole, so only the goal's reward shows a success.
    return GymWorld(env, atoms, actions, success=lambda reward, terminated: reward > 0)


world = lake("SFFF", "FHFH", "FFFH", "HFFG")
agent = FittedAgent(Bias.from_text(BIAS), seed=0).learn(world, episodes=300)
print(agent.to_prolog(values=False))
print(evaluate(agent, lake("SFFHF", "HFFFF", "FHFFH", "FFHFF", "FFFFG"), episodes=5))
