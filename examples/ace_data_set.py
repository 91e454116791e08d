"""Trees from ACE's files: a class in key form, and a number in model form."""

from pathlib import Path

from relrl_logic.ace import fit

folder = Path(__file__).parent / "ace"

print(fit(folder / "dishes.s"), end="\n\n")
print(fit(folder / "flats.s"))
