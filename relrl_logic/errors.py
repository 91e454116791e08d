"""The errors and warnings of the package."""

from collections.abc import Iterator
from contextlib import contextmanager


class RelRLError(Exception):
    """Something that the user can put right: the message names the cause."""


class PrologError(RelRLError):
    """A Prolog program could not be loaded, or went wrong as it ran."""


class RelRLWarning(UserWarning):
    """Input that was ignored."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts `place` before the message of any of our errors."""
    try:
        yield
    except RelRLError as error:
        raise type(error)(f"{place}: {error}") from None
