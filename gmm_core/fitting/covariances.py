"""The covariance of each family that best explains the components' scatter matrices.

Shapes: weights (models, components); scatters (models, components, columns, columns). Five
families have no closed form. They take one round of coordinate ascent from the previous
covariances, which cannot lower the likelihood, and EM's own loop does the repeating.
"""

from functools import cache

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.families import Family
from gmm_core.linalg import compose, diagonals, from_diagonals, invert


def estimate_covariances(
    family: Family, weights: Floats, scatters: Floats, previous: Floats
) -> Floats:
    volume, shape, orientation = tuple(family.code)
    if orientation == "I":
        return from_diagonals(_variances(family, weights, diagonals(scatters), previous))
    if shape == orientation:
        return _unfactored(volume + shape, weights, scatters, previous)
    if orientation == "V":
        spectra, axes = np.linalg.eigh(scatters)
        return compose(axes, _variances(family, weights, np.abs(spectra), previous))
    return _with_shared_axes(family, weights, scatters, previous)


def _average(weights: Floats, values: Floats) -> Floats:
    """Over components, keeping that axis."""
    return np.einsum("sk,sk...->s...", weights, values)[:, None]


def _volumes(matrices: Floats) -> Floats:
    return np.exp(np.linalg.slogdet(matrices)[1] / matrices.shape[-1])


def _variances(family: Family, weights: Floats, spreads: Floats, previous: Floats) -> Floats:
    """The variances along given axes, from the `spreads` along them."""
    match family.code[:2]:
        case "VV":
            return spreads
        case "EE":
            variances = _average(weights, spreads)
        case "VI":
            variances = spreads.mean(axis=-1, keepdims=True)
        case "EI":
            variances = _average(weights, spreads.mean(axis=-1, keepdims=True))
        case "EV":
            volumes = np.exp(np.log(spreads).mean(axis=-1, keepdims=True))
            variances = spreads / volumes * _average(weights, volumes)
        case _:
            shape = _average(weights / _volumes(previous), spreads)
            variances = shape * (spreads / shape).mean(axis=-1, keepdims=True)
    return np.broadcast_to(variances, spreads.shape)


def _unfactored(code: str, weights: Floats, scatters: Floats, previous: Floats) -> Floats:
    """Families whose shape and orientation go together, and need no eigenvectors."""
    match code:
        case "VV":
            return scatters
        case "EE":
            return _average(weights, scatters).repeat(weights.shape[1], axis=1)
        case "EV":
            volumes = _volumes(scatters)
            return scatters * (_average(weights, volumes) / volumes)[..., None, None]
        case _:
            shape = _average(weights / _volumes(previous), scatters)
            traces = (invert(shape)[0] * scatters).sum(axis=(-2, -1), keepdims=True)
            return shape * traces / scatters.shape[-1]


def _with_shared_axes(
    family: Family, weights: Floats, scatters: Floats, previous: Floats
) -> Floats:
    """Turn pairs of the shared axes in their plane, each by its best angle (Jacobi's method)."""
    # The previous covariances commute, so any uneven blend of them has their shared axes.
    blend = weights * np.linspace(1, 1.618, weights.shape[1])
    axes = np.linalg.eigh(_average(blend, previous))[1]
    turned = axes.mT @ scatters @ axes
    identity = np.broadcast_to(np.eye(axes.shape[-1]), axes.shape)
    pulls = weights[..., None] / _variances(family, weights, np.abs(diagonals(turned)), previous)
    for i, j in _disjoint_pairs(axes.shape[-1]):
        contrast = pulls[..., j] - pulls[..., i]
        along = (contrast * (turned[..., i, i] - turned[..., j, j])).sum(axis=1, keepdims=True)
        across = (contrast * turned[..., i, j]).sum(axis=1, keepdims=True)
        angles = np.arctan2(2 * across, along) / 2
        rotation, sines = identity.copy(), np.sin(angles)
        rotation[..., i, i] = rotation[..., j, j] = np.cos(angles)
        rotation[..., j, i], rotation[..., i, j] = sines, -sines
        axes = axes @ rotation
        turned = rotation.mT @ turned @ rotation
    return compose(axes, _variances(family, weights, np.abs(diagonals(turned)), previous))


@cache
def _disjoint_pairs(size: int) -> list[tuple[Ints, Ints]]:
    """Every pair of axes once, in rounds within which no axis appears twice."""
    seats, rounds = list(range(size + size % 2)), []
    for _ in range(len(seats) - 1):
        pairs = [(seats[n], seats[-1 - n]) for n in range(len(seats) // 2)]
        if real := [pair for pair in pairs if max(pair) < size]:
            first, second = np.array(real).T
            rounds.append((first, second))
        seats.insert(1, seats.pop())
    return rounds
