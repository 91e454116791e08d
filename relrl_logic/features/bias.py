"""The bias as users see it: one that can also be inferred."""

from typing import Any, Self

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, as_path, read_text, write_atomically
from relrl_logic.logic import bias


class Bias(bias.Bias):
    """A checked bias file: written by hand, shipped, or inferred from a world."""

    @classmethod
    def infer(cls, world: Any, path: StrPath | None = None, *, seed: int = 0) -> Self:
        """A bias written from the world's signature and from random walks in it.

        Its `text` is an ordinary bias file, which is also written to `path` if that is new.
        """
        # Imported here, so that loading an agent does not wait for SciPy.
        from relrl_logic.features.writing import inferred_text

        text = inferred_text(world, checks.whole("seed", seed))
        if path is None:
            return cls.from_text(text, "<inferred bias>")
        if as_path(path).exists() and read_text(path) != text:
            raise RelRLError(f"{path} exists and may hold your edits, so it is not overwritten")
        write_atomically(path, text)
        return cls.from_file(path)
