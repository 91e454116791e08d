from xml.etree import ElementTree

import pytest

from relrl_logic import RelRLError
from relrl_logic.worlds import BlocksWorld, Taxi
from relrl_logic.worlds.pictures import Canvas
from relrl_logic.worlds.registry import make_world

SVG = "{http://www.w3.org/2000/svg}"


def places(svg):
    texts = ElementTree.fromstring(svg).iter(f"{SVG}text")
    return {each.text: (float(each.get("x")), float(each.get("y"))) for each in texts}


@pytest.mark.parametrize(
    "name", ["blocks", "logistics", "taxi", "doorkey", "tmaze", "deictic", "coloured_blocks"]
)
def test_a_shipped_world_draws_each_state_with_a_key(name):
    world = make_world(name)
    with pytest.raises(RelRLError, match="reset"):
        world.picture()
    world.reset(seed=1)
    pictures = {world.picture()}
    for number in range(12):
        actions = world.actions()
        ended = world.step(actions[number * 7 % len(actions)])[2]
        pictures.add(world.picture())
        if ended:
            break
    assert len(pictures) > 1
    for picture in pictures:
        sizes = [
            int(each.get("font-size"))
            for each in ElementTree.fromstring(picture).iter(f"{SVG}text")
        ]
        assert min(sizes) == 12


def test_blocks_are_drawn_on_what_they_stand_on():
    world = BlocksWorld(goal="stack", start=["ab", "c"])
    world.reset(seed=0)
    a, b, c = map(places(world.picture()).get, "abc")
    assert (b[0], c[1]) == a
    assert b[1] < a[1]
    assert c[0] > a[0]


def test_the_taxi_is_drawn_in_its_cell():
    world = Taxi()
    (_, column, row), *_ = (atom for atom in world.reset(seed=3)[0] if atom[0] == "taxi")
    rects = ElementTree.fromstring(world.picture()).iter(f"{SVG}rect")
    taxi = next(each for each in rects if each.get("rx"))
    assert [round(float(taxi.get(axis)) / 44) for axis in "xy"] == [column, row]


def test_text_stays_text_and_inside_the_picture():
    canvas = Canvas("<&>")
    canvas.text(-50, -50, '<script>"é" & \x00</script>', anchor="end")
    root = ElementTree.fromstring(canvas.svg())
    assert root.find(f"{SVG}text").text == '<script>"é" & \ufffd</script>'
    left, top, *_ = map(int, root.get("viewBox").split())
    assert left < -50 - 7 * 24
    assert top < -56
