"""Components that are strung along one curve, as where columns follow a trait but not in line.

In many columns they share one shape, and their seams settle in chance gaps, so each pair looks like
two groups. But a piece's own rows stretch along the curve, as the rows of others do not.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.groups.borders import Border, Landscape

_STRETCHED = 1.18  # times the variance that others have that way; groups give 0.9 to 1.1
_TOUCHING = 0.008  # of the rows are confused, even where a sparse curve has a chance gap
# Times a link's squared length, from end to end. Classes of counts or answers stretch too, each its
# own way, but they lie about equally far from one another.
_LONG = 2.5
_FEWEST = 4  # components: with three, one of them alone sets the yardstick


def along_curves(landscape: Landscape) -> set[Border]:
    """The links of each chain of touching components that, on average, stretch along it."""
    links = [border for border in landscape.borders if border.confusion > _TOUCHING]
    if len(links) < _FEWEST - 1:
        return set()
    pairs, count = np.array([link[:2] for link in links]), len(landscape.peaks)
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    chains = connected_components(graph, directed=False)[1][pairs[:, 0]]
    stretches, apart = _log_stretches(landscape, pairs), _distances(landscape)

    def is_curve(own: Mask) -> bool:
        members = np.unique(pairs[own])
        is_long = apart[np.ix_(members, members)].max() > _LONG * np.median(apart[*pairs[own].T])
        return bool(
            is_long and len(members) >= _FEWEST and stretches[own].mean() > np.log(_STRETCHED)
        )

    curves = [chain for chain in np.unique(chains) if is_curve(chains == chain)]
    return {link for link, chain in zip(links, chains, strict=True) if chain in curves}


def _distances(landscape: Landscape) -> Floats:
    """Between the means, squared, against the average covariance."""
    model = landscape.found.model
    gaps = model.means[0, :, None] - model.means[0]
    return np.asarray(np.vecdot(gaps @ np.linalg.inv(model.pooled()[0]), gaps))


def _log_stretches(landscape: Landscape, pairs: Ints) -> Floats:
    """Of each pair's rows towards each other, against the other components' rows that way."""
    data, (_, means, covariances) = landscape.found.prior.data, landscape.found.model
    gaps = np.diff(means[0, pairs], axis=1).mT
    places = np.linalg.solve(covariances[0, pairs].sum(axis=1), gaps)[..., 0] @ data.columns
    shares = landscape.responsibilities * data.row_weights[:, None]
    sizes = shares.sum(axis=0) + 1e-9
    variances = (places**2 @ shares - (places @ shares) ** 2 / sizes) / np.maximum(sizes - 1, 1)
    # A broad component is broad every way.
    logs = np.log(variances.clip(1e-12)) - np.linalg.slogdet(covariances[0])[1] / data.n_columns
    others = sizes * (pairs[..., None] != np.arange(len(sizes))).all(axis=1)
    own = np.take_along_axis(logs, pairs, axis=1).mean(axis=1)
    return np.asarray(own - np.average(logs, axis=1, weights=others))
