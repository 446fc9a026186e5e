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
    same_type,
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

    def may_follow(before: Tag, after: Tag) -> bool:
        is_open = before.position in "BIM"
        if after.position in set("IM") | (CLOSING - OPENING):
            return not marks_starts or (is_open and same_type(before.label, after.label))
        return not (is_open and marks_ends)

    return np.array([[may_follow(before, after) for after in known] for before in known])
