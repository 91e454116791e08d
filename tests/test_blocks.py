import itertools
import pickle
from collections import Counter

import pytest
from scipy import stats

from relrl_logic import RelRLError
from relrl_logic.worlds import BlocksWorld


def arrangements(blocks):
    """Every set of towers, built by putting each block in every possible place."""
    if not blocks:
        return {frozenset()}
    new, result = blocks[0], set()
    for towers in arrangements(blocks[1:]):
        result.add(towers | {new})
        for tower in towers:
            for cut in range(len(tower) + 1):
                result.add(towers - {tower} | {tower[:cut] + new + tower[cut:]})
    return result


def successors(towers):
    for source in towers:
        rest = towers - {source} | ({source[:-1]} - {""})
        if len(source) > 1:
            yield ("move", source[-1], "floor"), rest | {source[-1]}
        for target in towers - {source}:
            yield ("move", source[-1], target[-1]), rest - {target} | {target + source[-1]}


def facts(towers):
    on = {("on", b, a) for tower in towers for a, b in itertools.pairwise(["floor", *tower])}
    return on | {("clear", tower[-1]) for tower in towers}


GOALS = {
    "stack": lambda towers: len(towers) == 1,
    "unstack": lambda towers: all(len(tower) == 1 for tower in towers),
    "on": lambda towers: any("ba" in tower for tower in towers),
}


@pytest.mark.parametrize("goal", GOALS)
def test_moves_and_optimal_steps_match_breadth_first_search(goal):
    distance = {towers: 0 for towers in arrangements("abcde") if GOALS[goal](towers)}
    queue = list(distance)
    for towers in queue:
        for _, following in successors(towers):
            if following not in distance:
                distance[following] = distance[towers] + 1
                queue.append(following)
    assert len(distance) == 501
    pair, target = (("a", "b"), {("goal_on", "a", "b")}) if goal == "on" else (None, set())
    for towers in sorted((t for t in distance if distance[t]), key=sorted)[::3]:
        world = BlocksWorld(goal=goal, start=sorted(towers), pair=pair)
        assert world.reset(seed=0)[0] == facts(towers) | target
        assert world.optimal_steps() == distance[towers]
        moves = dict(successors(towers))
        assert sorted(world.actions()) == sorted(moves)
        state, reward, terminated, _, _ = world.step(move := max(moves))
        assert state == facts(moves[move]) | target
        assert reward == terminated == GOALS[goal](moves[move])


def test_start_states_are_uniform():
    world = BlocksWorld(4, "unstack")
    counts = Counter(world.reset(seed=seed)[0] for seed in range(1500))
    assert len(counts) == len(arrangements("abcd")) - 1
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


def test_an_illegal_move_changes_nothing_and_costs_a_step():
    world = BlocksWorld(goal="unstack", start=["abc"], moves="all", step_cost=0.02, extra_steps=1)
    start, _ = world.reset(seed=0)
    assert len(world.actions()) == 16
    assert world.step(("move", "a", "floor"))[:4] == (start, -0.02, False, False)
    assert world.step(("move", "floor", "c"))[:4] == (start, -0.02, False, False)
    assert world.step(("move", "c", "floor"))[2:4] == (False, True)


def test_the_tower_goal_is_a_whole_configuration():
    world = BlocksWorld(6, "tower")
    state, _ = world.reset(seed=1)
    goal = {x: y for name, x, *rest in state if name == "goal_on" for y in rest}
    assert sorted(goal) == list("abcdef")
    assert world.optimal_steps() is None
    while down := [move for move in world.actions() if move[2] == "floor"]:
        world.step(down[0])
    placed = [block for block in goal if goal[block] == "floor"]
    for lower in placed:
        for upper in (block for block in goal if goal[block] == lower):
            placed.append(upper)
            _, reward, terminated, _, _ = world.step(("move", upper, lower))
            assert reward == terminated == (len(placed) == 6)


def test_a_seed_gives_the_same_start_in_a_copy():
    world = BlocksWorld((3, 30))
    twin = pickle.loads(pickle.dumps(world))
    starts = [world.reset(seed=seed)[0] for seed in range(8)]
    assert starts == [twin.reset(seed=seed)[0] for seed in range(8)]
    assert {sum(fact[0] == "on" for fact in state) for state in starts} == {3, 30}


@pytest.mark.parametrize(
    "options",
    [{"blocks": 1}, {"blocks": "5"}, {"blocks": ()}, {"goal": "stak"}, {"moves": "any"},
     {"start": ["ab", "a"]}, {"start": ["ab"], "goal": "stack"}, {"pair": "az"}, {"slip": 1}],
)  # fmt: skip
def test_bad_options_are_named(options):
    with pytest.raises(RelRLError, match=next(iter(options))):
        BlocksWorld(**options)
