"""Effects that depend on a count are learned in a small world, and hold in a larger one."""

import pytest
from model_support import Scripted, random_log
from support import swipl

from relrl_logic import Bias, WorldModel

BIAS = Bias.from_text("""
state(loose(ball)). state(carries(robot, ball)). state(full(robot)). state(idle(robot)).
state(capacity(robot, number)). state(load(robot, number)). state(slot(robot, hook)).
action(pick(robot, ball)). action(drop(robot, ball)).
""")


def carriers(balls, capacities, shown=()):
    """Robots are `full` at their capacity, and `idle` with nothing. States also hold `shown`."""

    def described(limits, holder):
        facts = {("carries", r, ball) if r else ("loose", ball) for ball, r in holder.items()}
        for robot, limit in limits.items():
            load = list(holder.values()).count(robot)
            facts |= {("full", robot)} if load >= limit else set()
            facts |= set() if load else {("idle", robot)}
            extra = {("capacity", robot, limit), ("load", robot, load)}
            extra |= {("slot", robot, f"{robot}h{number}") for number in range(limit)}
            facts |= {fact for fact in extra if fact[0] in shown}
        return facts

    def start(random):
        limits.update({robot: int(random.choice(capacities)) for robot in ("r1", "r2")})
        holder.update(dict.fromkeys(holder))
        return described(limits, holder)

    def offer(state):
        free = [robot for robot in limits if ("full", robot) not in state]
        picks = [("pick", robot, ball) for robot in free for ball in holder if not holder[ball]]
        return picks + [("drop", robot, ball) for ball, robot in holder.items() if robot]

    def rule(state, action, _):
        holder[action[2]] = action[1] if action[0] == "pick" else None
        return described(limits, holder), 0, False

    limits, holder = {}, dict.fromkeys(f"b{number}" for number in range(balls))
    return Scripted(start, offer, rule)


@pytest.mark.parametrize(
    ("small", "large", "shown"),
    [
        ([3], [3], ()),
        ([4], [3, 6], ("capacity",)),
        ([2, 3], [5, 6], ("capacity", "load")),
        ([2, 3], [5, 6], ("slot",)),
    ],
    ids=["fixed", "stated", "with a counter", "another count"],
)
def test_a_robot_is_full_at_its_capacity_and_not_after_a_drop(small, large, shown, tmp_path):
    model = WorldModel(BIAS).fit(random_log(carriers(1 + max(small), small, shown), 120))
    steps = random_log(carriers(14, large, shown), 30, seed=1, length=30)
    for step in steps:
        assert model.probabilities(step.state, step.action) == dict.fromkeys(step.next_state, 1)
    assert {step.action[0] for step in steps if "full" in changed(step)} == {"pick", "drop"}
    if not shown:
        step = next(s for s in steps if s.action[0] == "pick" and "full" in changed(s))
        _, robot, ball = step.action
        goal = f"next_probability(full({robot}), pick({robot}, {ball}), Answer)"
        assert swipl(tmp_path, model.to_prolog(), [(step.state, goal)]) == ["1.0"]


def test_a_drop_frees_only_its_own_robot_though_no_other_was_ever_full():
    model = WorldModel(BIAS).fit(random_log(carriers(3, [3]), 100))
    state = {("carries", robot, f"{robot}b{n}") for robot in ("r1", "r2") for n in range(3)}
    state |= {("full", "r1"), ("full", "r2")}
    following = model.probabilities(state, ("drop", "r1", "r1b0"))
    assert [fact for fact in following if fact[0] == "full"] == [("full", "r2")]


def changed(step):
    return {fact[0] for fact in step.state ^ step.next_state}
