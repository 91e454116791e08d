"""The errors and warnings of the package."""


class RelRLError(Exception):
    """Something that the user can put right: the message names the cause."""


class PrologError(RelRLError):
    """A Prolog program could not be loaded, or went wrong as it ran."""


class RelRLWarning(UserWarning):
    """Input that was ignored."""
