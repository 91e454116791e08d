import random
from functools import cache
from xml.etree import ElementTree

import go_support as book
import networkx as nx
import pytest
from go_support import enclosed

from relrl_logic import Bias, RelRLError
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import HOLE, Head, Test
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.worlds import TsumeGo, check_world
from relrl_logic.worlds.go import diagrams
from relrl_logic.worlds.go.board import Frame, members
from relrl_logic.worlds.go.problems import fingerprint, generate
from relrl_logic.worlds.go.solver import LIVES, solve
from relrl_logic.worlds.registry import make_world


def text(frame, position):
    return diagrams.write(diagrams.board_of(frame, position))


def after(diagram, *moves):
    """Moves are such as "Xa1" and "Opass". The result is None if the last is illegal."""
    frame, position = diagrams.read(diagram)
    for move in moves:
        point = None if move[1:] == "pass" else frame.names.index(move[1:])
        position = frame.graph.play(position, point, black=move[0] == "X")
    return position and text(frame, position).splitlines()[-3:-1]


def killing_moves(diagram):
    frame, start = diagrams.read(diagram)
    return {
        "pass" if move is None else frame.names[move]
        for move, position in frame.graph.moves(start, black=True).items()
        if solve(frame.graph).moves_needed(position, black=False) < LIVES
    }


# The rules


def test_a_ko_is_retaken_only_after_a_move_elsewhere():
    ko = "4 X X X X X\n3 @ @ @ @ X\n2 . @ . @ X\n1 O X . @ X\n a b c d e"
    assert after(ko, "Xa2") == [" 2 X @ . @ X", " 1 * X . @ X"]
    assert after(ko, "Xa2", "Oa1") is None
    assert after(ko, "Xa2", "Opass", "Xpass", "Oa1") == [" 2 * @ . @ X", " 1 O X . @ X"]


def test_a_snapback_is_no_ko():
    snapback = "3 X X X X X\n2 @ @ @ @ X\n1 . . @ @ X\n a b c d e"
    assert after(snapback, "Xa1", "Ob1") == [" 2 @ @ @ @ X", " 1 . O @ @ X"]
    assert after(snapback, "Xa1", "Ob1", "Xa1") == [" 2 . . . . X", " 1 X . . . X"]


def test_suicide_is_illegal_for_a_stone_and_for_a_string():
    eyes = enclosed(".@X.", 0, 0)
    assert after(eyes, "Xa1") is None
    assert after(eyes, "Xd1") is None
    assert after(eyes, "Oa1", "Od1", "Oc1") is None
    assert after(eyes, "Oa1", "Xd1") == [" 2 . . . . . X", " 1 . . X X . X"]


def test_random_games_follow_the_rule_book():
    chance, seen = random.Random(0), {"captures": 0, "suicides": 0, "kos": 0}
    for number in range(70):
        frame, position = generate(6, "train", number)
        graph, stones, previous = frame.graph, book.stones_of(text(frame, position)), None
        for turn in range(14):
            colour = ("black", "white")[turn % 2]
            results = {
                n: book.play(stones, p, colour, previous) for n, p in enumerate(frame.points)
            }
            legal = {move: board for move, board in results.items() if board} | {None: stones}
            moves = graph.moves(position, black=colour == "black")
            assert list(moves) == list(legal)
            move = chance.choice(list(moves))
            seen["kos"] += position.ko is not None
            seen["suicides"] += graph.empty(position).bit_count() > len(moves) - 1
            seen["captures"] += len(legal[move]) < len(stones)
            position, stones, previous = moves[move], legal[move], stones
            assert book.stones_of(text(frame, position)) == stones
            if graph.is_captured(position):
                break
    assert min(seen.values()) >= 3, seen


# The solver


@pytest.mark.parametrize(
    ("space", "vital_point"),
    [
        ("...", "j8"),
        (".@/..", "h8"),
        ("@.@/...", "j8"),
        ("..@/...", "j8"),
        ("@.@/.../@.@", "j9"),
        ("..@/.../@.@", "j9"),
    ],
    ids=["straight three", "bent three", "pyramid", "bulky five", "crossed five", "rabbity six"],
)
def test_the_killing_shapes_die_at_their_vital_points_alone(space, vital_point):
    assert killing_moves(enclosed(space)) == {vital_point}


@pytest.mark.parametrize("space", [".", "..", "../.."])
def test_dead_shapes_die_even_if_black_passes(space):
    assert "pass" in killing_moves(enclosed(space))


@pytest.mark.parametrize(
    "space", [".@.", "....", ".@@/...", "..@/@..", ".....", ".../...", ".XXX."]
)
def test_living_shapes_and_seki_cannot_be_killed(space):
    assert not killing_moves(enclosed(space))


def test_the_corner_is_different():
    assert "b2" in killing_moves(enclosed(".../...", 0, 0))
    assert killing_moves(enclosed(".../...", 0, 0, outside=[(4, 0)])) == {"b1"}  # by ko
    assert not killing_moves(enclosed(".../...", 0, 0, outside=[(4, 0), (4, 1)]))
    assert killing_moves(enclosed(".@@/...", 0, 0)) == {"b1"}  # by ko
    assert not killing_moves(enclosed(".@@/...", 0, 0, outside=[(4, 0), (4, 1)]))


def test_on_the_second_line_six_die_and_eight_live():
    def row(length):
        rest = "X " * length
        letters = " ".join(book.LETTERS[2 : length + 6])
        return f"3 X X {rest}X X\n2 X X {'@ ' * length}X X\n1 X . {'. ' * length}. X\n{letters}"

    assert "pass" in killing_moves(row(6))
    assert killing_moves(row(7)) == {"e1", "l1"}  # the hane at either end
    assert not killing_moves(row(8))


@pytest.mark.parametrize(("space", "proverb"), [("...", 3), ("../..", 5), ("..@/...", 8)])
def test_big_eyes_take_as_many_moves_as_the_proverb_says(space, proverb):
    # Three is three, four is five, five is eight: those counts leave out the moves White answers.
    answered = space.count(".") - 2
    assert TsumeGo(diagram=enclosed(space)).optimal_steps() == proverb + answered


@pytest.mark.parametrize(
    "diagram",
    [
        enclosed(".@@/...", 0, 0, outside=[(4, 0)]),
        "4 X X X X\n3 @ @ @ X\n2 . . @ X\n1 . . . X\na b c d",
        "4 X X X X X\n3 . @ @ @ X\n2 @ @ . @ X\n1 . . . . X\na b c d e",
    ],
)
def test_every_value_agrees_with_plain_minimax(diagram):
    frame, start = diagrams.read(diagram)
    graph, kos = frame.graph, 0
    moves = cache(lambda position, black: graph.moves(position, black=black).values())

    @cache
    def wins(position, black, allowed):
        if graph.is_captured(position) or not allowed:
            return graph.is_captured(position)
        results = (wins(result, not black, allowed - black) for result in moves(position, black))
        return any(results) if black else all(results)

    reached = [(start, True)]
    known = set(reached)
    for position, black in reached:
        needed = next((k for k in range(20) if wins(position, black, k)), LIVES)
        assert solve(graph).moves_needed(position, black=black) == needed
        kos += position.ko is not None
        if needed:
            new = {(result, not black) for result in moves(position, black)} - known
            known |= new
            reached += new
    assert len(reached) > 100
    assert kos


# The problems


def test_problems_are_unsettled_and_varied():
    problems = [generate(6, "train", number) for number in range(70)]
    for frame, start in problems:
        diagram = text(frame, start)
        assert len(frame.points) == 6
        assert diagrams.read(diagram) == (frame, start)
        assert killing_moves(diagram)
        assert "pass" not in killing_moves(diagram)
    axes = [zip(*problem.frame.wall, strict=True) for problem in problems]
    assert {sum(bool({0, 18} & set(axis)) for axis in pair) for pair in axes} == {0, 1, 2}  # edges
    assert len({fingerprint(problem.frame.graph) for problem in problems}) > 30


def test_no_test_problem_has_the_shape_of_a_training_one():
    def shapes(split):
        found = {}
        for number in range(40):
            graph = generate(5, split, number).frame.graph
            shape = nx.Graph({n: list(members(near)) for n, near in enumerate(graph.neighbours)})
            nx.set_node_attributes(shape, {n: max(0, n - 4) for n in shape}, "kind")
            found[graph] = shape
        return found.values()

    def same(first, second):
        return nx.faster_could_be_isomorphic(first, second) and nx.is_isomorphic(
            first, second, node_match=lambda a, b: a == b
        )

    train, test = shapes("train"), shapes("test")
    assert not any(same(first, second) for first in train for second in test)
    assert sum(same(first, second) for first in train for second in train) > len(train)


def test_turning_a_problem_keeps_its_fingerprint():
    for number in range(10):
        frame = turned = generate(6, "train", number).frame
        for turn in [lambda x, y: (y, x), lambda x, y: (18 - x, y)] * 4:
            parts = [
                {turn(*p) for p in part} for part in (turned.points, turned.marked, turned.wall)
            ]
            turned = Frame(tuple(sorted(parts[0])), *map(frozenset, parts[1:]))
            assert fingerprint(turned.graph) == fingerprint(frame.graph)


def test_problems_are_the_same_in_every_process():
    assert text(*generate(5, "train", 0)).splitlines() == [
        "19 - X @ @ .",
        "18 X X @ . .",
        "17 X . @ @ .",
        "16 X X X @ @",
        "15 - - X X X",
        "   p q r s t",
    ]


# The world


@pytest.mark.parametrize("cut_short", [True, False])
def test_it_is_a_sound_world(cut_short):
    check_world(make_world("tsumego", points=[5, 6], problems=20, cut_short=cut_short), episodes=8)


def test_best_play_captures_in_exactly_the_optimal_steps():
    world = TsumeGo(6, problems=70)
    for seed in range(30):
        world.reset(seed=seed)
        results = [world.step(world.killing_moves()[0]) for _ in range(world.optimal_steps())]
        assert [result[1:4] for result in results[:-1]] == [(0, False, False)] * (len(results) - 1)
        assert results[-1][1:] == (1, True, False, {"is_success": True})
        assert "@" not in world.render()
        assert world.actions() == []


def test_white_punishes_a_mistake():
    world = TsumeGo(diagram=enclosed("..."))
    world.reset()
    state, *rest = world.step(("play", "h8"))
    assert rest == [-1, True, False, {"is_success": False}]
    assert {("stone", "j8", "marked"), ("empty", "h8"), ("empty", "k8")} <= state


def test_cutting_short_loses_no_game_that_could_still_be_won():
    world, chance, mistakes = TsumeGo(6, problems=70, cut_short=False), random.Random(0), 0
    for seed in range(40):
        world.reset(seed=seed)
        is_lost = is_over = False
        while not is_over:
            action = chance.choice(world.actions())
            is_lost |= action not in world.killing_moves()
            _, reward, terminated, truncated, _ = world.step(action)
            is_over = terminated or truncated
        mistakes += is_lost
        assert (reward == 1) != is_lost
    assert 20 < mistakes < 40


def test_a_ko_is_in_the_state_and_may_be_waited_out():
    world, chance = TsumeGo(6, problems=70, cut_short=False), random.Random(0)
    for seed in range(200):
        state, _ = world.reset(seed=seed)
        for _ in range(8):
            if kos := [fact[1] for fact in state if fact[0] == "ko"]:
                assert ("play", kos[0]) not in world.actions()
                assert ("pass",) in world.actions()
                assert "*" in world.render()
                assert "forbidden by ko" in world.picture()
                assert ("ko", kos[0]) not in world.step(("pass",))[0]
                assert world.actions()
                return
            if world.actions():
                state, *_ = world.step(chance.choice(world.actions()))
    pytest.fail("no game had a ko")


def test_the_picture_has_every_stone():
    world = TsumeGo(diagram=enclosed("..."))
    world.step(("play", "j8"))
    shapes = ElementTree.fromstring(world.picture())
    stones = [shape.get("fill") for shape in shapes if shape.get("r") == "13"]
    assert (len(stones), stones.count("#ffffff")) == (33, 12)
    assert "1: Black j8. 2: White passes." in world.picture()


def test_a_diagram_may_be_saved_on_windows():
    diagram = enclosed("..X/...")
    saved = "\ufeff" + diagram.replace("\n", " \r\n") + "\r\n\r\n"
    assert diagrams.read(saved) == diagrams.read(diagram)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": 4}, "points must be a whole number of 5 or more"),
        ({"points": [6, 13]}, "points is 12 at most"),
        ({"points": []}, "points must be"),
        ({"split": "tests"}, "did you mean 'test'"),
        ({"problems": 0}, "problems must be"),
        ({"diagram": 3}, "must be text"),
        ({"diagram": ""}, "numbered rows"),
        ({"diagram": "1 . @ X\na b d"}, "letters of its columns"),
        ({"diagram": "3 X X X\n1 . @ X\na b c"}, "starts with '1'"),
        ({"diagram": "2 X X X\n1 . @\na b c"}, "row 1 .* needs 3"),
        ({"diagram": "2 X X X\n1 . O X\na b c"}, "one white string with @, not 0"),
        ({"diagram": "2 X - X\n1 . @ X\na b c"}, "does not enclose b1"),
        ({"diagram": "2 X X X X X\n1 O X . @ X\na b c d e"}, "a1 .* no liberty"),
        ({"diagram": enclosed("." * 13, 0, 0)}, "has 13"),
    ],
)
def test_misuse_is_named(options, message):
    with pytest.raises(RelRLError, match=message):
        TsumeGo(**options)


def test_an_illegal_move_is_refused_and_changes_nothing():
    world = TsumeGo(diagram=enclosed("..."))
    with pytest.raises(RelRLError, match=r"not a legal move; those are: play\(h8\)"):
        world.step(("play", "a1"))
    assert len(world.actions()) == 3


# The bias


ARITIES = {
    **dict.fromkeys(["eye_neighbours", "eye_points_near", "eyes_if", "stones_if"], 2),
    **dict.fromkeys(["liberty_of", "liberties_if", "strings_beside"], 3),
}


def described(stones, points):
    """What each predicate of the bias should give, worked out on the whole board."""
    wall = {s for s in stones if stones[s] == "black" and s not in points}
    wall = {stone for start in list(wall)[:1] for stone in book.string_at(stones, start)}
    room = {point for point in points if stones.get(point) != "white"}
    eyes = {point for point in room - wall if not wall & set(book.neighbours(point))}
    for point in points - set(stones):
        beside, at = set(book.neighbours(point)), book.name(point)
        near = beside | {far for step in beside & eyes for far in book.neighbours(step)}
        regions = {book.flood(p, (room - {point} | wall).__contains__) for p in room - {point}}
        yield "eye_neighbours", at, len(beside & eyes)
        yield "eye_points_near", at, len(near & eyes - {point})
        yield "eyes_if", at, sum(not region & wall for region in regions)
        for colour in ("black", "white"):
            strings = {book.string_at(stones, p) for p in beside if stones.get(p) == colour}
            yield "strings_beside", at, colour, len(strings)
            for string in strings - {frozenset(wall)}:
                yield "liberty_of", at, colour, len(book.liberties(stones, min(string)))
            if colour == "white" or not beside & wall:
                placed = {**stones, point: colour}
                yield "liberties_if", at, colour, len(book.liberties(placed, point))
                if colour == "black":
                    yield "stones_if", at, len(book.string_at(placed, point))


def test_the_bias_describes_the_board():
    bias, world, chance = Bias.builtin("tsumego"), TsumeGo(7, problems=25), random.Random(0)
    theory, seen = Theory(bias), set()
    for seed in range(25):
        state, _ = world.reset(seed=seed)
        for _ in range(seed % 3):
            state, *_ = world.step(chance.choice(world.killing_moves()))
        expected = set(described(book.stones_of(world.render()), set(world._frame.points)))
        example, found = Example.of((theory.store(state),), ("ask",)), set()
        for name, arity in ARITIES.items():
            holes = [(HOLE, number) for number in range(arity)]
            [rows] = solutions(
                theory, Head("ask", ()), [Test(((name, *holes),))], holes, [example], 99
            )
            found |= {(name, *row) for row in rows}
        assert found == expected
        seen |= {(fact[0], fact[-1]) for fact in found}
    assert seen >= {(name, count) for name in ARITIES for count in (1, 2)}
