"""Names that stay with their groups through a refit, by way of some of each group's rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmm_core.groups.groups import Groups
from gmm_core.groups.stability import SAME_GROUP

LONGEST_NAME = 40

_ANCHORS = 30


class Name(NamedTuple):
    text: str
    rows: tuple[int, ...]  # the positions of an even sample of the group's members
    size: int  # how many members it had


def name_for(groups: Groups, group: int, text: str) -> Name:
    members = np.flatnonzero(groups.labels == group)
    anchors = members[np.linspace(0, len(members) - 1, min(_ANCHORS, len(members))).astype(int)]
    return Name(" ".join(text.split())[:LONGEST_NAME], tuple(anchors.tolist()), len(members))


def group_of(name: Name, groups: Groups) -> int | None:
    """The group that is still the named one. A half of it, or a merger with another, is not."""
    rows = np.array([row for row in name.rows if row < len(groups.labels)], dtype=np.intp)
    held = np.bincount(groups.labels[rows] + 1, minlength=groups.n_groups + 1)[1:]
    both = name.size * held / max(len(rows), 1)
    sizes = np.bincount(groups.labels + 1, minlength=groups.n_groups + 1)[1:]
    overlaps = both / np.maximum(name.size + sizes - both, 1)
    return int(overlaps.argmax()) if overlaps.max() >= SAME_GROUP else None


def named(groups: Groups, names: Sequence[Name]) -> Groups:
    """Of two names for one group, the later holds."""
    texts = {group_of(name, groups): name.text for name in names}
    given = tuple(texts.get(group, "") for group in range(groups.n_groups))
    if not any(given):
        return groups
    renamed = replace(groups, model=replace(groups.model, names=given))
    vars(renamed).update(labels=groups.labels, probabilities=groups.probabilities, dips=groups.dips)
    return renamed
