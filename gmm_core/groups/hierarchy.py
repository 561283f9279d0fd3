"""The order in which components join, from which any count of groups is a cut."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Ints, Mask


class Merge(NamedTuple):
    first: int  # a component of each side
    second: int


@dataclass(frozen=True)
class Hierarchy:
    merges: tuple[Merge, ...]  # one fewer than there are components
    n_groups: int  # that the rows support

    def membership(self, count: int) -> Ints:
        """Each component's group, in no particular order, when there are `count` groups."""
        owners = np.arange(len(self.merges) + 1)
        for merge in self.merges[: len(owners) - count]:
            owners[owners == owners[merge.second]] = owners[merge.first]
        return np.unique(owners, return_inverse=True)[1]

    def without(self, components: Mask) -> "Hierarchy":
        """With the group of these components joined to its closest."""
        undone = self.between(self.n_groups)
        closest = next(merge for merge in undone if components[list(merge)].any())
        rest = tuple(merge for merge in undone if merge != closest)
        return Hierarchy((*self.merges[: -len(undone)], closest, *rest), self.n_groups - 1)

    def between(self, count: int) -> tuple[Merge, ...]:
        """The merges that `count` groups leave undone, the closest first."""
        return self.merges[len(self.merges) + 1 - count :]
