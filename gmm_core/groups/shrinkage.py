"""The model behind the groups: Gaussians that borrow shape from one another, on a background.

Each covariance has an inverse-Wishart prior centred on a multiple of one common shape. The strength
of that prior is learnt, so the model runs from one shared covariance to one for each component, as
the rows warrant. A uniform component takes the rows that are scattered over the whole range.

Models are compared by a lower bound on their evidence, with the parameters integrated out.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from gmm_core.arrays import Floats, Mask
from gmm_core.groups.search_data import FEW_COLUMNS
from gmm_core.groups.yes_no import YesNo
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import LogJointTerms, MixtureBatch, expected_log_joint, gaussian_terms
from gmm_core.kernel.blocks import Blocks, lay_out, sort_by_pattern
from gmm_core.linalg import diagonals, outer
from gmm_core.preparation.floor import FLATTEST
from gmm_core.preparation.training import TrainingData

_STRENGTHS = np.geomspace(0.25, 3_000, 25)  # in rows: from no borrowing to a shared shape
_VOLUME_CELLS = 3.0  # the prior on a component's volume is worth this many cells
_STRONGEST_MEAN_PRIOR = 1.0  # in rows
_VAGUE = 1e-8  # likewise: a mean may then lie ten thousand of its own deviations out
LEAST_BACKGROUND = 1e-3  # its share is never quite gone, so that it can grow
_MOST_BACKGROUND = 0.4  # with more, it would take evenly filled groups too
_RANGE_ROWS = 20  # few rows understate their range, by about this many in their number
# Ordinary answers fill a short scale almost evenly. Over a wider range, the background leaves them.
_PAST_RATINGS = 0.15
# In standard deviations. Any narrower, it suits an even column better than a Gaussian does, and in
# many such columns takes whole groups.
_LEAST_WIDTH = 4.5
_SURE_CORRELATIONS = 3  # rows for each column, beyond which correlations are shrunk ever less
_RIDGE = 1e-12


class GroupStatistics(NamedTuple):
    """Sufficient statistics, with the background apart."""

    rows: Floats  # (models, components)
    means: Floats
    scatters: Floats
    chances: Floats  # of a yes; the means and scatters are of the other columns
    background: Floats  # (models,)
    entropy: Floats  # of the responsibilities


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The prior and the rows. Those must be complete, and untied."""

    data: TrainingData
    shape: Floats  # the typical covariance
    strength: float
    ratings: list[int]  # those columns
    yes_no: YesNo
    blur: Floats  # variances: the fit is the average over all rows moved by as much
    mean_strength: float = 0.1
    background: float = 0.02

    @cached_property
    def box(self) -> Floats:
        """The background's extent, shape (2, columns)."""
        low, high = self.data.columns.min(axis=1), self.data.columns.max(axis=1)
        margin = (high - low) * _RANGE_ROWS / self.data.total / 2
        margin[self.ratings] += (high - low)[self.ratings] * _PAST_RATINGS
        if len(low) > FEW_COLUMNS:
            margin = np.maximum(margin, (_LEAST_WIDTH - (high - low)) / 2)
        return np.array([low - margin, high + margin])

    @cached_property
    def log_volume(self) -> float:
        return float(np.log(self.box[1] - self.box[0]).sum())

    @cached_property
    def blocks(self) -> Blocks:
        return self.yes_no.answered(self.data).blocks

    def blocks_without(self, unknown: Mask, intervals: Floats | None) -> Blocks:
        """Without the draws of the `unknown` amounts, of which only any `intervals` are known."""
        columns, others = self.blocks[0].columns.copy(), self.yes_no.others
        columns[others] = np.where(unknown[others], np.nan, columns[others])
        if (order := sort_by_pattern(columns, intervals)) is None:
            return self.blocks
        bounds = None if intervals is None else intervals[..., order]
        return lay_out(columns[:, order], self.data.row_weights[order], order, bounds)

    @property
    def size(self) -> int:
        """The number of columns in which components are Gaussian."""
        return len(self.shape)

    @cached_property
    def _precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.shape), dtype=float)

    def terms(self, batch: MixtureBatch) -> LogJointTerms:
        """Of the components, for the rows as `blocks` has them."""
        gaussians = MixtureBatch(batch.weights, *self.yes_no.of_others(*batch[1:]))
        terms = gaussian_terms(gaussians)
        terms = terms._replace(offsets=terms.offsets - diagonals(terms.precisions) @ self.blur / 2)
        return self.yes_no.with_terms(terms, batch.means)

    def with_background(self, terms: LogJointTerms) -> LogJointTerms:
        """It comes last, as a Gaussian with no precision."""
        offsets, means, precisions, _ = terms
        level = np.full((len(offsets), 1), np.log(self.background) - self.log_volume)
        return LogJointTerms(
            np.concatenate([offsets + np.log1p(-self.background), level], axis=1),
            np.concatenate([means, np.zeros_like(means[:, :1])], axis=1),
            np.concatenate([precisions, np.zeros_like(precisions[:, :1])], axis=1),
        )

    def e_step(self, batch: MixtureBatch) -> GroupStatistics:
        terms = self.with_background(self.terms(batch))
        statistics = accumulate(self.blocks, terms, rough=True)
        entropy = statistics.log_likelihood - expected_log_joint(statistics, terms)
        own = (part[:, :-1] for part in statistics[:3])
        return self.counted(*own)._replace(background=statistics.counts[:, -1], entropy=entropy)

    def counted(self, rows: Floats, means: Floats, scatters: Floats) -> GroupStatistics:
        """From the components' moments in all columns, with no background."""
        chances, nothing = self.yes_no.chances(means), np.zeros(len(rows))
        means, scatters = self.yes_no.of_others(means, scatters)
        return GroupStatistics(
            rows, means, scatters + np.diag(self.blur), chances, nothing, nothing
        )

    def m_step(self, counts: GroupStatistics) -> MixtureBatch:
        rows, covariances = counts.rows, self._covariances(counts)
        moments = self.yes_no.with_moments(counts.means, covariances, counts.chances, rows)
        return MixtureBatch(rows / rows.sum(axis=1, keepdims=True), *moments)

    def evidence(self, counts: GroupStatistics) -> Floats:
        """Of each model: a Normal-Wishart marginal for each component, and one for the weights."""
        rows, size = counts.rows, self.size
        degrees, axes = self.strength + max(size - 1, 0), np.arange(size)
        volumes = self._volumes(counts)
        prior_volumes = size * np.log(self.strength * volumes)
        marginals = (
            (gammaln((degrees + rows[..., None] - axes) / 2) - gammaln((degrees - axes) / 2)).sum(
                -1
            )
            + degrees / 2 * (prior_volumes + np.linalg.slogdet(self.shape)[1])
            - (degrees + rows) / 2 * np.linalg.slogdet(self._posterior_scatters(counts, volumes))[1]
            + size
            / 2
            * (np.log(self.mean_strength / (self.mean_strength + rows)) - rows * np.log(np.pi))
            # The volume is fitted, not integrated, so it is charged as BIC would charge it.
            - np.log1p(size / 2 / (1 / rows + 1 / degrees)) / 2
            + self.yes_no.evidence(counts.chances, rows)
        )
        parts = rows.shape[1] + 1
        weights = gammaln(rows + 1).sum(axis=1) + gammaln(counts.background + 1)
        weights += gammaln(parts) - gammaln(self.data.total + parts)
        return (
            counts.entropy + marginals.sum(axis=1) + weights - counts.background * self.log_volume
        )

    def retuned(self, counts: GroupStatistics) -> "Shrinkage":
        """With the prior that suits this one model best."""
        share = float(
            np.clip(counts.background[0] / self.data.total, LEAST_BACKGROUND, _MOST_BACKGROUND)
        )
        prior = self._with(background=share, shape=self._common_shape(counts))
        prior = prior._with(strength=prior._best_strength(counts))
        covariances = prior._covariances(counts)[0]
        pulls = np.linalg.solve(covariances, counts.means[0][..., None])[..., 0]
        distance = (pulls * counts.means[0]).sum(axis=1).mean() / max(self.size, 1)
        return prior._with(mean_strength=1 / max(distance, 1 / _STRONGEST_MEAN_PRIOR))

    def for_new_means(self) -> "Shrinkage":
        """Tuned to the present means, the prior would rule out one far from them."""
        return self._with(mean_strength=min(self.mean_strength, _VAGUE))

    def _with(self, **changes: Any) -> "Shrinkage":
        prior = replace(self, **changes)
        vars(prior).update(box=self.box, blocks=self.blocks)  # the rows are the same
        return prior

    def _covariances(self, counts: GroupStatistics) -> Floats:
        scatters = self._posterior_scatters(counts, self._volumes(counts))
        return scatters / (self.strength + counts.rows)[..., None, None]

    def _volumes(self, counts: GroupStatistics) -> Floats:
        """How many times the common shape each component's spread is."""
        ratios = (counts.scatters * self._precision).sum(axis=(-2, -1))
        cells = np.maximum(counts.rows - 1, 0) * self.size
        return (_VOLUME_CELLS + counts.rows * ratios) / (_VOLUME_CELLS + cells)

    def _posterior_scatters(self, counts: GroupStatistics, volumes: Floats) -> Floats:
        rows = counts.rows[..., None, None]
        prior = self.strength * volumes[..., None, None] * self.shape
        away = outer(counts.means) * self.mean_strength / (self.mean_strength + rows)
        return prior + rows * (counts.scatters + away)

    def _common_shape(self, counts: GroupStatistics) -> Floats:
        """The components' average, with doubtful correlations shrunk towards zero."""
        rows, volumes, size = counts.rows[0], self._volumes(counts)[0], self.size
        # However many rows a component has, it is one draw from the prior.
        say = 1 / (1 / rows + 1 / (self.strength + size))
        unbiased = rows / np.maximum(rows - 1, 0.5) / volumes
        shape = np.tensordot(say * unbiased, counts.scatters[0], 1) / say.sum() + _RIDGE * np.eye(
            size
        )
        variances, free = np.diag(shape), max(rows.sum() - len(rows), 1)
        squares = (shape**2 / outer(variances))[~np.eye(size, dtype=bool)]
        # The share of the correlations' size that their sampling variance accounts for.
        noise = min(((1 - squares) ** 2).sum() / free / max(squares.sum(), _RIDGE), 1)
        noise *= min(_SURE_CORRELATIONS * size / free, 1)
        spectrum, axes = np.linalg.eigh(shape / outer(np.sqrt(variances)))
        # Sampling narrows no direction by more than this, so one that is narrower is really thin.
        narrowing = max(1 - np.sqrt(size / free), _RIDGE) ** 2
        spectrum = np.minimum((1 - noise) * spectrum + noise, np.abs(spectrum) / narrowing)
        spectrum = spectrum.clip(FLATTEST)
        shape = (axes * spectrum) @ axes.T * outer(np.sqrt(variances))
        return shape * np.exp(np.average(np.log(volumes), weights=say))

    def _best_strength(self, counts: GroupStatistics) -> float:
        size, rows = self.size, counts.rows[0][:, None]
        root = np.linalg.inv(np.linalg.cholesky(self.shape))
        spectra = np.linalg.eigvalsh(root @ counts.scatters[0] @ root.T).clip(0)
        spectra /= self._volumes(counts)[0][:, None]
        strengths, free = _STRENGTHS[:, None, None], np.maximum(rows - 1, 0)
        degrees = strengths + size - 1
        halves = (degrees - np.arange(size)) / 2
        marginals = gammaln(halves + free / 2) - gammaln(halves) + degrees / 2 * np.log(strengths)
        marginals -= (degrees + free) / 2 * np.log(strengths + rows * spectra)
        return float(_STRENGTHS[marginals.sum(axis=(1, 2)).argmax()])
