"""Neighbours of a mixture that EM cannot walk to: one component more, or one fewer."""

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.fitting.misfit import worst_misfits
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms, join
from gmm_core.kernel.scoring import scores
from gmm_core.linalg import diagonals, from_diagonals, invert, outer
from gmm_core.preparation.floor import clip_eigenvalues
from gmm_core.preparation.training import TrainingData
from gmm_core.preparation.valleys import Stretch

_PROBE_CELLS = 400_000  # probes × rows, in the hunt for places that the model leaves too thin
_PROBES_FOR_EACH, _FEWEST_PROBES = 16, 8
_SPLIT_OFFSET = 0.8  # in standard deviations: the mean of half a normal
_SPLIT_SHARES = (0.1, 0.5)
_LEAST_SKEWED_SHARE = 0.15  # a smaller part would start too far out, on the few rows that skew it
_AT_MISFITS = 0.6  # of the splits; the rest go by shape or by chance, so that each try differs
_ROWS_FOR_MOMENTS = 1_000  # with fewer they are mostly noise, and varied splits find more optima
# Variances of a trial component, over its owner's in two columns: mostly broad, some very tight.
_SHRINKS = np.array([0.5, 0.15, 0.04, 0.15, 0.5, 0.003])
_FIRST_SHARE, _SHARE_STEPS = 0.02, 3  # a trial's weight settles within a few steps from anywhere
_LARGEST_SHARE = 0.2  # that a new component is given merely so as to hold two rows
_GROWTH = 2.1  # an inserted component seldom grows by more; it shrinks onto its few rows
_PAIRS_FOR_EACH = 4  # a component is only ever merged with one of its nearest


def splits(
    model: MixtureBatch, parents: Ints, stretch: Stretch | None, rng: np.random.Generator
) -> MixtureBatch:
    """Cut each of the `parents` in two: across its length first, then in other directions.

    Lengths are taken after any `stretch` of the rows.
    """
    (_, components, size), count = model.means.shape, len(parents)
    stretched = _stretched(model.covariances[0], stretch)
    spectra, axes = (part[parents] for part in np.linalg.eigh(stretched))
    axes = np.linalg.inv(stretch.matrix) @ axes if stretch else axes
    directions = rng.standard_normal((count, size))
    directions[:components] = np.eye(size)[-1]
    directions[components : 2 * components] = np.eye(size)[0]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    steps = np.einsum("cij,cj->ci", axes, directions * np.sqrt(np.abs(spectra)))
    shares = np.where(np.arange(count) < components, 0.5, rng.uniform(*_SPLIT_SHARES, count))
    return _split(model, parents, steps, shares)


def splits_at_misfits(
    model: MixtureBatch, data: TrainingData, count: int, rng: np.random.Generator
) -> MixtureBatch:
    """Cut where the rows are least Gaussian, into two parts that have their skew."""
    parents, steps, deviations, skews = worst_misfits(model, data, count, rng)
    skews = skews / _SPLIT_OFFSET**3
    shares = (1 - skews / np.hypot(skews, 2)) / 2
    shares = shares.clip(_LEAST_SKEWED_SHARE, 1 - _LEAST_SKEWED_SHARE)
    return _split(model, parents, steps, shares, deviations[:, None])


def _split(
    model: MixtureBatch, parents: Ints, steps: Floats, shares: Floats, spread: Floats | float = 1
) -> MixtureBatch:
    """Each parent gives a share of its weight to a new component, along a step of one deviation."""
    weights, means, covariances = (part[0, parents] for part in model)
    offsets, odds = _SPLIT_OFFSET * steps * spread, np.sqrt(shares / (1 - shares))[:, None]
    narrowed = covariances - outer(_SPLIT_OFFSET * steps)
    grown = _with_extra(model, weights * shares, means + offsets / odds, narrowed)
    changed = (np.arange(len(parents)), parents)
    grown.weights[changed] *= 1 - shares
    grown.means[changed] -= offsets * odds
    grown.covariances[changed] = narrowed
    return grown


def insertions(
    model: MixtureBatch, data: TrainingData, count: int, rng: np.random.Generator
) -> MixtureBatch:
    """Add a component where the data is denser than the model.

    Trial components are shrunken copies of the one that covers a probed row, and are ranked by
    how much likelihood they would add to the model as it stands.
    """
    points, size = data.filled, data.n_columns
    weights = data.row_weights
    terms = gaussian_terms(model)
    log_density, owners, _ = scores(data.blocks, terms)
    probes = _probes(
        log_density, min(_PROBE_CELLS // data.n_rows, _PROBES_FOR_EACH * count), count, rng
    )
    distances = np.empty((len(probes), data.n_rows))
    for k in np.unique(owners[probes]):
        deviations = points - model.means[0, k][:, None]
        pulls = terms.precisions[0, k] @ deviations
        norms = np.einsum("in,in->n", deviations, pulls)
        here = probes[mine := owners[probes] == k]
        distances[mine] = norms[here, None] + norms - 2 * deviations[:, here].T @ pulls
    shrinks = np.resize(_SHRINKS ** (2 / max(size, 2)), len(probes))
    peaks = (terms.offsets - np.log(model.weights))[0, owners[probes]] - size / 2 * np.log(shrinks)
    distances /= shrinks[:, None]
    overlapping = distances[:, probes] < 2 * size
    exponents = peaks[:, None] - log_density
    exponents -= np.divide(distances.clip(0, out=distances), 2, out=distances)
    ratios = np.exp(exponents.clip(-30, 200, out=exponents), out=distances)
    del exponents
    ratios[np.arange(len(probes)), probes] = 0  # a row is no evidence for itself
    shares, gains = _best_shares(ratios, weights)
    chosen = _best_apart(gains, overlapping, count)
    shares = np.maximum(shares[chosen], min(2 / data.total, _LARGEST_SHARE))
    covariances = model.covariances[0, owners[probes[chosen]]] * shrinks[chosen, None, None]
    grown = _with_extra(
        model, shares, points.T[probes[chosen]], clip_eigenvalues(covariances, data.floor)
    )
    grown.weights[:, :-1] *= 1 - shares[:, None]
    return grown


def additions(
    model: MixtureBatch,
    data: TrainingData,
    count: int,
    rng: np.random.Generator,
    rows_needed: int = 0,
) -> MixtureBatch:
    """About `count` ways to one component more, which must come to hold `rows_needed`."""
    inserted = insertions(model, data, max(count // 3, 1), rng)
    inserted = inserted.pick(inserted.weights[:, -1] * data.total * _GROWTH >= rows_needed)
    lengths = diagonals(_stretched(model.covariances[0], data.stretch)).sum(axis=1) ** 0.5
    most = int(_AT_MISFITS * (count - inserted.n_models))
    if most and data.n_rows >= _ROWS_FOR_MOMENTS:
        inserted = join([splits_at_misfits(model, data, most, rng), inserted])
    parents = np.resize(np.argsort(-model.weights[0] * lengths), max(count - inserted.n_models, 1))
    return join([splits(model, parents, data.stretch, rng), inserted])


def reductions(model: MixtureBatch, count: int, diagonal: bool = False) -> MixtureBatch:
    """About `count` ways to one component fewer: merge an alike pair, or drop a light one."""
    weights, means, covariances = (part[0] for part in model)
    components = len(weights)
    first, second = np.triu_indices(components, 1)
    apart = np.linalg.norm(means[first] - means[second], axis=1)
    near = np.argsort(apart)[: _PAIRS_FOR_EACH * components]
    first, second = first[near], second[near]
    totals = weights[first] + weights[second]
    share = (weights[first] / totals)[:, None]
    centres = share * means[first] + (1 - share) * means[second]
    between = outer(np.sqrt(share * (1 - share)) * (means[first] - means[second]))
    spreads = share[..., None] * covariances[first] + (1 - share[..., None]) * covariances[second]
    spreads = from_diagonals(diagonals(spreads + between)) if diagonal else spreads + between
    spreads = clip_eigenvalues(spreads, np.zeros(means.shape[1]))
    # Runnalls (2007): an upper bound on what merging loses.
    volumes = weights * invert(covariances)[1]
    losses = totals * invert(spreads)[1] - volumes[first] - volumes[second]
    pairs = np.argsort(losses)[: min(components, -(-count // 2))]
    dropped = np.argsort(weights)[: count - len(pairs)]
    reduced = model.pick([0] * (len(pairs) + len(dropped)))
    for part, merged in zip(reduced, (totals, centres, spreads), strict=True):
        part[np.arange(len(pairs)), first[pairs]] = merged[pairs]
    kept = np.arange(components) != np.r_[second[pairs], dropped][:, None]
    weights, means, covariances = (
        part[kept].reshape(len(kept), components - 1, *part.shape[2:]) for part in reduced
    )
    return MixtureBatch(weights / weights.sum(axis=1, keepdims=True), means, covariances)


def _stretched(covariances: Floats, stretch: Stretch | None) -> Floats:
    return stretch.matrix @ covariances @ stretch.matrix.T if stretch else covariances


def _with_extra(
    model: MixtureBatch, weights: Floats, means: Floats, covariances: Floats
) -> MixtureBatch:
    """One copy of the model for each given component, with that component appended."""
    copies = model.pick([0] * len(weights))
    extras = (weights, means, covariances)
    return MixtureBatch(
        *(np.hstack([old, new[:, None]]) for old, new in zip(copies, extras, strict=True))
    )


def _probes(log_density: Floats, wanted: int, least: int, rng: np.random.Generator) -> Ints:
    """Rows to try a new component at: some of the least likely, the rest at random."""
    rows = len(log_density)
    wanted = min(max(wanted, 2 * least, _FEWEST_PROBES), rows)
    unlikely = np.argpartition(log_density, wanted // 2)[: wanted // 2 : 2]
    return np.r_[unlikely, rng.choice(rows, wanted - len(unlikely), replace=False)]


def _best_shares(ratios: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight for each trial component, by a few EM steps on that alone, and what it gains."""
    shares, work = np.full(len(ratios), _FIRST_SHARE), np.empty_like(ratios)
    for _ in range(_SHARE_STEPS):
        claims = np.divide(ratios, np.add(ratios, (1 / shares - 1)[:, None], out=work), out=work)
        shares = (claims @ weights / weights.sum()).clip(1e-9, 0.5)
    np.multiply(np.subtract(ratios, 1, out=work), shares[:, None], out=work)
    return shares, np.log1p(work, out=work) @ weights


def _best_apart(gains: Floats, overlapping: np.ndarray, count: int) -> Ints:
    """The probes of highest gain, passing over those that a better one already covers."""
    gains = gains.copy()
    chosen: list[int] = []
    while len(chosen) < count and np.isfinite(gains).any():
        chosen.append(best := int(gains.argmax()))
        gains[overlapping[best]] = gains[best] = -np.inf
    return np.array(chosen)
