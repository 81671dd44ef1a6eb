"""Names that were probably meant as others."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

# Likenesses, as difflib measures them. One slip in four letters is ROUGHLY, in eight CLOSELY, and
# one letter missing from nine is SURELY.
ROUGHLY = 0.75
CLOSELY = 0.85
SURELY = 0.93

SHORTEST = 3  # The fewest letters in an abbreviation.
DECORATIONS = ("my", "kernel", "op", "impl", "fn", "cuda", "triton")


class MisspellingError(Exception):
    """Something would go untested because of its name."""


def nearest(name: str, names: Iterable[str], likeness: float) -> str | None:
    """Case and inner underscores do not count. A leading underscore says that it is no slip."""
    if name.startswith("_"):
        return None
    by_letters = {_letters(other): other for other in names}
    matches = difflib.get_close_matches(_letters(name), by_letters, 1, likeness)
    return by_letters[matches[0]] if matches else None


def stands_for(name: str, names: Iterable[str]) -> str | None:
    """The name that this one abbreviates, as `mul` does, or decorates, as `cast_kernel` does."""
    if name.startswith("_"):
        return None
    bare = "_".join(word for word in name.lower().split("_") if word not in DECORATIONS)
    return next((n for n in names if len(bare) >= SHORTEST and n.startswith(bare)), None)


def _letters(name: str) -> str:
    return name.lower().replace("_", "")
