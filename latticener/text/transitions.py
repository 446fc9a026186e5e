"""Which tag may follow which."""

from collections.abc import Sequence

import numpy as np

from latticener.text.schemes import (
    CLOSING,
    OPENING,
    OUTSIDE,
    Tag,
    are_suffixed,
    parse_tag,
)


def legal_moves(names: Sequence[str]) -> np.ndarray:
    """Return bool [tags + 1, tags + 1], from row to column. The last is a sentence's edge.

    A name that is no tag, such as `<pad>`, follows the rules of `O`.
    """
    if isinstance(names, str):
        raise ValueError(f"tags must be a list of names or a number, not {names!r}")
    suffixed = are_suffixed(names)
    tags = [
        Tag(name, "") if len(name) == 1 else parse_tag(name, suffixed=suffixed) for name in names
    ]
    known = [tag or OUTSIDE for tag in tags] + [OUTSIDE]
    positions = {tag.position for tag in known}
    marks_starts, marks_ends = "B" in positions, bool(positions & set("EL"))

    # Whole rows at a time, since 200 types have 640,000 moves.
    _, types = np.unique([tag.label.casefold() for tag in known], return_inverse=True)
    is_open = np.array([[tag.position in "BIM"] for tag in known])
    continues = np.array([tag.position in set("IM") | (CLOSING - OPENING) for tag in known])
    may_continue = (is_open & (types[:, None] == types)) | (not marks_starts)
    return np.where(continues, may_continue, ~(is_open & marks_ends))
