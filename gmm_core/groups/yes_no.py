"""Yes-or-no columns, in which each component has a chance of a yes instead of a Gaussian.

A Gaussian gains much by keeping to one answer, so Gaussians would part the rows by single items.
A chance gains only where answers go together, as in latent class analysis.

Starts, moves and borders still need a Gaussian. It has the mean and variance of the answers, once
each is spread evenly over its own half.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaln, logit

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.kernel.batch import LogJointTerms
from gmm_core.linalg import from_diagonals
from gmm_core.preparation.training import TrainingData

PRIOR_ROWS = 0.5  # of each outcome, so that no chance is quite 0 or 1
SURE = 1e-4  # how near 0 or 1 a chance may come: one cell must not rule a group out


def log_chances(yes: Mask, no: Mask, chances: Floats) -> Floats:
    """Of each row's answers, in each component. A cell that is neither is missing."""
    chances = chances.clip(SURE, 1 - SURE)
    return np.asarray(yes @ np.log(chances).T + no @ np.log1p(-chances).T)


@dataclass(frozen=True, eq=False)
class YesNo:
    columns: Ints
    others: Ints
    no: Floats  # where that answer lies in each column, standardised
    step: Floats  # from there to a yes

    def __len__(self) -> int:
        return len(self.columns)

    def answered(self, data: TrainingData) -> TrainingData:
        """Complete rows, with each of these cells back on its nearer answer."""
        if not self:
            return data
        columns, (no, step) = data.columns.copy(), (self.no[:, None], self.step[:, None])
        columns[self.columns] = no + step * (columns[self.columns] > no + step / 2)
        return replace(data, columns=columns)

    def chances(self, means: Floats) -> Floats:
        return ((means[..., self.columns] - self.no) / self.step).clip(SURE, 1 - SURE)

    def of_others(self, means: Floats, matrices: Floats) -> tuple[Floats, Floats]:
        if not self:
            return means, matrices
        return means[..., self.others], matrices[..., self.others[:, None], self.others]

    def with_moments(
        self, means: Floats, covariances: Floats, chances: Floats, rows: Floats
    ) -> tuple[Floats, Floats]:
        """Those of the other columns, with these put in."""
        if not self:
            return means, covariances
        chances = (chances * rows[..., None] + PRIOR_ROWS) / (rows[..., None] + 2 * PRIOR_ROWS)
        variances = (chances * (1 - chances) + 1 / 12) * self.step**2
        return self._joined(means, covariances, self.no + chances * self.step, variances)

    def with_terms(self, terms: LogJointTerms, means: Floats) -> LogJointTerms:
        """For the kernel: a bell on the likelier answer, that falls by the odds to the other."""
        if not self:
            return terms
        chances = self.chances(means)
        offsets = terms.offsets + np.log(np.maximum(chances, 1 - chances)).sum(axis=-1)
        offsets -= np.log(self.step).sum()
        own = self.no + self.step * (chances > 0.5), 2 * np.abs(logit(chances)) / self.step**2
        return LogJointTerms(offsets, *self._joined(terms.means, terms.precisions, *own))

    def evidence(self, chances: Floats, rows: Floats) -> Floats | int:
        """Of each component's answers, with its chances integrated out."""
        if not self:
            return 0
        rows = rows[..., None]
        marginals = betaln(rows * chances + PRIOR_ROWS, rows * (1 - chances) + PRIOR_ROWS)
        return (marginals - betaln(PRIOR_ROWS, PRIOR_ROWS) - rows * np.log(self.step)).sum(axis=-1)

    def _joined(
        self, means: Floats, matrices: Floats, own_means: Floats, own_diagonals: Floats
    ) -> tuple[Floats, Floats]:
        lines = np.zeros((2, *means.shape[:-1], len(self.columns) + len(self.others)))
        lines[0][..., self.others], lines[0][..., self.columns] = means, own_means
        lines[1][..., self.columns] = own_diagonals
        joined = from_diagonals(lines[1])
        joined[..., self.others[:, None], self.others] = matrices
        return lines[0], joined
