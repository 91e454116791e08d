"""Actions and masks, as Gymnasium's spaces understand them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

_ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)
_EITHER = 2


def as_member(space: Space[Any], action: Any) -> Any:
    """The action with the space's own number types, where that loses no more than precision."""
    if isinstance(space, spaces.Tuple) and isinstance(action, Sequence):
        if len(action) == len(space):
            return tuple(map(as_member, space, action))
    elif isinstance(space, spaces.Dict) and isinstance(action, Mapping):
        if action.keys() == space.keys():
            return {key: as_member(space[key], part) for key, part in action.items()}
    elif isinstance(space, _ARRAYS):
        try:
            cast = np.array(action, dtype=space.dtype, ndmin=len(space.shape))
        except (TypeError, ValueError, OverflowError):
            return action
        if np.issubdtype(cast.dtype, np.floating) or np.all(cast == action):
            return cast
        return np.asarray(action)
    return action


def allows(space: Space[Any], mask: Any, action: Any) -> bool:
    """Whether `space.sample(mask)` could give the action. Raises ValueError if it is no mask."""
    if mask is None:
        return True
    if isinstance(space, spaces.Discrete):
        return _flag(mask, int(space.n), action - space.start)
    if isinstance(space, spaces.MultiDiscrete):
        sizes, places = space.nvec.ravel().tolist(), np.ravel(action - space.start)
        # One mask for each dimension, nested as the space is or joined end to end.
        joined = _flattened(mask)
        return all(_flag(joined, sum(sizes), at) for at in np.cumsum([0, *sizes[:-1]]) + places)
    if isinstance(space, spaces.MultiBinary):
        wanted = np.reshape(mask, space.shape)
        return bool(np.all((wanted == _EITHER) | (wanted == action)))
    if isinstance(space, spaces.Tuple):
        return all(allows(*parts) for parts in zip(space, mask, action, strict=True))
    if isinstance(space, spaces.Dict) and isinstance(mask, Mapping):
        return all(allows(space[key], mask.get(key), action[key]) for key in space)
    raise ValueError("the space takes no such mask")


def _flag(mask: Any, size: int, position: Any) -> bool:
    if np.shape(mask) != (size,):
        raise ValueError(f"it should have {size} entries")
    return bool(mask[int(position)])


def _flattened(mask: Any) -> Any:
    if isinstance(mask, tuple | list):
        return np.concatenate([_flattened(part) for part in mask])
    return np.ravel(mask)
