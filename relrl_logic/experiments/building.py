"""Making the worlds, biases and agents that a spec names."""

import inspect
from collections.abc import Callable
from typing import Any

from relrl_logic import checks
from relrl_logic.agents.registry import agent_class
from relrl_logic.errors import RelRLError
from relrl_logic.experiments.design import Part, Training
from relrl_logic.experiments.places import Places, is_function
from relrl_logic.features.bias import Bias
from relrl_logic.logic.bias import builtin_names
from relrl_logic.worlds.protocol import World, check_is_world
from relrl_logic.worlds.registry import is_path, make_world


def check_call(function: Callable[..., Any], *leading: Any, **arguments: Any) -> None:
    checks.keywords(function, arguments)
    try:
        inspect.signature(function).bind(*leading, **arguments)
    except TypeError as error:
        raise RelRLError(f"{function.__name__}: {error}") from None


def build_world(part: Part, places: Places) -> World:
    arguments = places.resolved(part.arguments)
    if not is_function(part.name):
        name = str(places.path(part.name)) if is_path(part.name) else part.name
        return make_world(name, **arguments)
    factory = places.function(part.name)
    check_call(factory, **arguments)
    world: World = factory(**arguments)
    check_is_world(world)
    return world


def bias_name(training: Training) -> str:
    world = training.world.name
    return training.bias or (world if world in builtin_names() else "infer")


def build_bias(training: Training, places: Places) -> Bias | None:
    name = bias_name(training)
    if is_path(name):
        return Bias.from_file(places.path(name))
    if checks.one_of("bias", name, [*builtin_names(), "infer", "none"]) == "infer":
        return Bias.infer(build_world(training.world, places))
    return None if name == "none" else Bias.builtin(name)


def agent_factory(part: Part, places: Places) -> Callable[..., Any]:
    return places.function(part.name) if is_function(part.name) else agent_class(part.name)


def build_agent(part: Part, bias: Bias | None, seed: int, places: Places) -> Any:
    factory = agent_factory(part, places)
    settings = places.resolved(part.arguments)
    check_call(factory, bias, seed=seed, **settings)
    return factory(bias, seed=seed, **settings)
