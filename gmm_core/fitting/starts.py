"""Where the search begins: seeds among the rows, spread out under several notions of distance."""

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import LogJointTerms, MixtureBatch
from gmm_core.linalg import diagonals, from_diagonals
from gmm_core.mixture import Mixture
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData

_CRISPNESS = 30.0  # how nearly a row goes to its nearest seed alone
_PLAIN_EVERY = 5  # spread seeds favour the outskirts, so one start in this many takes any rows
_FAINTEST = 1e-3  # no direction counts for less, or for more than its inverse, in a view
_TEXTBOOK_ROWS = 20_000  # to seed among


def varied_starts(
    data: TrainingData, components: int, count: int, rng: np.random.Generator, view: Floats | None
) -> MixtureBatch:
    """Partitions around seeds, each as a mixture. The first takes its distances in any `view`."""
    views = _views(data, view)
    kinds = np.arange(count) % len(views)
    seeds = np.empty((count, components), dtype=np.intp)
    for kind, own in enumerate(views[:count]):
        seeds[kinds == kind] = _spread_seeds(
            own @ data.filled, data.weights, components, int((kinds == kind).sum()), rng
        )
    plain = np.arange(count) % _PLAIN_EVERY == _PLAIN_EVERY - 1
    seeds[plain] = _draw(data.row_weights, (plain.sum(), components), rng)
    metrics = np.array([own.T @ own + _FAINTEST * np.eye(data.n_columns) for own in views])
    precisions = metrics[kinds, None].repeat(components, axis=1) * _CRISPNESS * components
    terms = LogJointTerms(np.zeros(seeds.shape), data.filled.T[seeds], precisions)
    cells = accumulate(data.blocks, terms).as_batch()
    # A cell with few rows borrows its shape from the others.
    counts = cells.weights[..., None, None] * data.n_rows
    own = counts / (counts + data.n_columns + 1)
    covariances = own * cells.covariances + (1 - own) * cells.pooled()[:, None]
    return cells._replace(covariances=clip_eigenvalues(covariances, data.floor))


def simple_start(
    data: TrainingData, components: int, method: str, rng: np.random.Generator
) -> Mixture:
    """One textbook start: equal weights, equal upright ellipses, and means on rows.

    The rows are drawn at "random", or spread out by "k-means++".
    """
    rows = np.sort(rng.choice(data.n_rows, min(data.n_rows, _TEXTBOOK_ROWS), replace=False))
    points = data.filled[:, rows]
    if method == "random":
        points = np.unique(points, axis=1)
        seeds = rng.choice(points.shape[1], components, replace=points.shape[1] < components)
    else:
        weights = None if data.weights is None else data.weights[rows]
        seeds = _spread_seeds(points, weights, components, 1, rng)[0]
    covariances = from_diagonals(np.maximum(data.floor, 1 / components))[None].repeat(components, 0)
    weights = np.full((1, components), 1 / components)
    return data.to_mixture(MixtureBatch(weights, points.T[seeds][None], covariances[None]))


def _views(data: TrainingData, first: Floats | None) -> list[Floats]:
    """Linear maps of the rows, under each of which other groups stand out."""
    size = data.n_columns
    views = [np.eye(size)] if first is None else [first, np.eye(size)]
    if size > 1:
        spectrum, axes = np.linalg.eigh(data.covariance)
        whitening = (axes / np.sqrt(np.maximum(spectrum, _FAINTEST))) @ axes.T
        # Groups that lie side by side flatten the tails in that direction, however long they are.
        white = whitening @ data.filled
        emphasis = (white**2).sum(axis=0) * data.row_weights
        flattest = np.linalg.eigh((white * emphasis) @ white.T)[1][:, :1]
        stretched = data.stretch.matrix if data.stretch else np.eye(size)
        views += [whitening, stretched, flattest.T @ whitening]
    return [view / np.sqrt(diagonals(view @ data.covariance @ view.T).mean()) for view in views]


def _row_weights(weights: Floats | None, rows: int) -> Floats:
    return np.ones(rows) if weights is None else weights


def _draw(chances: Floats, shape: tuple[int, int], rng: np.random.Generator) -> Ints:
    """Row numbers; `chances` is one list for all, or one list for each line of the result."""
    totals = np.broadcast_to(chances.cumsum(axis=-1), (shape[0], chances.shape[-1]))
    marks = rng.random(shape) * totals[:, -1:]
    return (totals[:, None, :] < marks[:, :, None]).sum(axis=-1)


def _spread_seeds(
    points: Floats, weights: Floats | None, components: int, count: int, rng: np.random.Generator
) -> Ints:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), for `count` starts at once."""
    weights = _row_weights(weights, points.shape[1])
    norms = (points**2).sum(axis=0)
    trials = 1 + int(np.log(components))
    starts = np.arange(count)
    seeds = np.empty((count, components), dtype=np.intp)
    nearest = np.full((count, points.shape[1]), np.inf)
    for k in range(components):
        tried = (
            _draw(nearest * weights, (count, trials), rng) if k else _draw(weights, (count, 1), rng)
        )
        distances = norms[tried][..., None] + norms - 2 * points.T[tried] @ points
        distances = np.minimum(np.maximum(distances, 0), nearest[:, None])
        best = (distances @ weights).argmin(axis=1)
        seeds[:, k], nearest = tried[starts, best], distances[starts, best]
    return seeds


def single_gaussian(data: TrainingData) -> MixtureBatch:
    size = data.n_columns
    return MixtureBatch(np.ones((1, 1)), np.zeros((1, 1, size)), data.covariance[None, None])
