"""The scale on which a column is fitted, and finding it from the column's values."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.special import expit, logit

from gmm_core.arrays import Floats, Mask
from gmm_core.preparation.small_mixtures import small_mixtures_bic

ScaleKind = Literal["none", "log", "root", "signed", "share"]
SCALE_KINDS: tuple[ScaleKind, ...] = get_args(ScaleKind)
SCALE_WORDS = {
    "none": "value as it is",
    "log": "logarithm",
    "root": "square root",
    "signed": "signed logarithm",
    "share": "logit",
}

QUANTILES = 200  # a scale is judged as if on this many rows, so that only a plain skew decides
_STRAY_SHARE = 0.01  # of the cells, or a single one, may lie off a scale: a refund, a slip
_FEWEST_TOGETHER = 5  # distinct negative values; fewer may be codes, or close by chance
_TOGETHER = 0.3  # of the positive values: the share whose sizes lie among theirs
_FEWEST_ROWS = 20
_CONVINCING = 6.0  # in BIC, over leaving the column as it is
_LONG_TAIL = 6  # the size that one value in 20 exceeds, over the median size; 3 for a normal column
_STANDARD = 2e-3  # how near 0 and 1 a standardised column's mean and deviation are, once rounded
_TAILS = np.array([0.05, 0.5, 0.95])
_LOPSIDED = 2.5  # one tail over the other; a smaller group beside a larger seldom makes so much
_FEWEST_STEPS = 5
_STRAIGHT = 0.1  # of the median's distance from the origin: any nearer, the asinh is no logarithm
_NEAR_THE_TOP = 0.9  # a column of shares comes at least this close to 1, or to 100


@dataclass(frozen=True)
class Scale:
    """A function of u = (x + shift) / width: log u, √u, asinh u, or log(u / (1 − u))."""

    kind: ScaleKind = "none"
    shift: float = 0.0
    width: float = 1.0

    def forward(self, values: Floats) -> Floats:
        """NaN, or an infinity, for a value that is off the scale."""
        if self.kind == "none":
            return values
        function = {"log": np.log, "root": np.sqrt, "signed": np.arcsinh, "share": logit}
        with np.errstate(divide="ignore", invalid="ignore"):
            return function[self.kind]((values + self.shift) / self.width)

    def back(self, fitted: Floats) -> Floats:
        match self.kind:
            case "none":
                return fitted
            case "root":
                units = np.maximum(fitted, 0) ** 2
            case "share":
                units = expit(fitted)
            case _:
                units = (np.exp if self.kind == "log" else np.sinh)(np.clip(fitted, -700, 700))
        return units * self.width - self.shift

    def log_slope(self, values: Floats) -> Floats:
        """Of `forward`: what turns a log density on the scale into one in the data's units."""
        units = (values + self.shift) / self.width
        match self.kind:
            case "none":
                return np.zeros_like(values)
            case "log":
                stretch = units
            case "root":
                stretch = 2 * np.sqrt(units)
            case "signed":
                stretch = np.hypot(1, units)
            case "share":
                stretch = units * (1 - units)
        with np.errstate(divide="ignore"):
            return -np.log(stretch * self.width)

    @property
    def domain(self) -> tuple[float, float]:
        if self.kind in ("none", "signed"):
            return -np.inf, np.inf
        return -self.shift, self.width - self.shift if self.kind == "share" else np.inf


def scale_of_kind(kind: ScaleKind, ordered: Floats, step: float) -> Scale:
    """Set to suit these ascending values. A bound that they reach is moved out by a `step`."""
    low, high = _extent(ordered)
    match kind:
        case "log" | "root":
            return Scale(kind, step if low <= 0 else 0.0)
        case "signed":
            return (ordered[-1] > 0 and _from_own_origin(ordered, step)) or _about_zero(ordered)
        case "share":
            top = 1.0 if high <= 1 else 100.0
            margin = step if low <= 0 or high >= top or top in ordered else 0.0
            return Scale(kind, margin, top + 2 * margin)
    return Scale()


class Ceiling(NamedTuple):
    place: float
    share: float  # of the column's cells lie above it


def find_scale(
    ordered: Floats, quantiles: Floats, step: float, rows: float, ceiling: Ceiling, floored: bool
) -> Scale:
    """The scale on which a small mixture has the best BIC, by a margin over the plain one.

    `quantiles` are the column's, with tied values spread over their rounding intervals. A column
    goes on above any `ceiling`, as no share does. One that is `floored` by a limit other than zero
    has cells below it, for which a root or an origin leaves too little room.
    """
    capped, cut = ceiling.place not in (0, np.inf), bool(ceiling.share)
    if rows < _FEWEST_ROWS or quantiles[0] == quantiles[-1]:
        return Scale()
    low, high = _extent(ordered)
    kinds: list[ScaleKind] = (
        ["none"] if low < 0 else ["none", "log"] if floored else ["none", "root", "log"]
    )
    if low >= 0 and not capped and any(_NEAR_THE_TOP * top <= high <= top for top in (1, 100)):
        kinds.append("share")
    scales = [scale_of_kind(kind, ordered, step) for kind in kinds]
    sizes = np.abs(quantiles)
    # A free origin can bend a real group into a tail, so it competes only where the zero was lost.
    if low < 0 and _is_standardised(ordered) and (own := _from_own_origin(ordered, step)):
        scales.append(own)
    elif low < 0 and (ordered[-1] <= 0 or np.quantile(sizes, 0.95) > _LONG_TAIL * np.median(sizes)):
        scales.append(_about_zero(ordered))
    scales = [scale for scale in scales if _off_scale(ordered, scale) <= _strays(ordered)]
    places = np.r_[quantiles, [ceiling.place] * cut]
    points = np.array([scale.forward(places) for scale in scales])
    usable = np.isfinite(points).all(axis=0)
    if usable.mean() < 0.5:
        return Scale()
    slopes = [scale.log_slope(quantiles[usable[: len(quantiles)]]).mean() for scale in scales]
    worth, above = min(rows, QUANTILES), ceiling.share * bool(usable[-1])
    scores = small_mixtures_bic(points[:, usable], worth / (1 - above), above)
    scores -= 2 * worth * np.array(slopes)[:, None]
    scores[1:] += _CONVINCING
    # A bend that merely suits where the peaks happen to lie leaves one Gaussian no better off.
    scores[scores[:, 0] > scores[0, 0]] = np.inf
    if not cut:
        scores[_add_skew(scales, points[:, usable])] = np.inf
    best = scales[int(scores.min(axis=1).argmin())]
    return best if capped or floored else scale_of_kind(best.kind, ordered, step)


def _from_own_origin(ordered: Floats, step: float) -> Scale | None:
    """About the point from which a logarithm makes the tails equal, if one is much the longer.

    Centred on a zero in the flank of such a column, an asinh would cut its one peak in two.
    """
    low, middle, high = ordered[(_TAILS * len(ordered)).astype(int)]
    short, long = sorted([middle - low, high - middle])
    # A short side of only a few steps is a pile, not a tail.
    if short < _FEWEST_STEPS * step or long < _LOPSIDED * short:
        return None
    distance = short * long / (long - short)
    origin = middle - distance * np.sign(high + low - 2 * middle)
    beyond = np.mean((ordered - origin) * (middle - origin) < 0)
    if beyond > _STRAY_SHARE and not _is_standardised(ordered):
        return None
    return Scale("signed", float(-origin), float(distance * _STRAIGHT))


def _about_zero(ordered: Floats) -> Scale:
    """Of debits, which are never positive, it is all but the logarithm of their size."""
    sizes = np.abs(ordered[ordered != 0]) if ordered.any() else np.ones(1)
    return Scale("signed", 0.0, float(np.median(sizes) if ordered[-1] > 0 else sizes.min()))


def _is_standardised(ordered: Floats) -> bool:
    return bool(max(abs(ordered.mean()), abs(ordered.std() - 1) - 1 / len(ordered)) <= _STANDARD)


def _strays(ordered: Floats) -> int:
    return max(int(_STRAY_SHARE * len(ordered)), 1) if len(ordered) >= _FEWEST_ROWS else 0


def _off_scale(ordered: Floats, scale: Scale) -> int:
    below, inside = np.searchsorted(ordered, scale.domain)
    return int(below + len(ordered) - inside)


def _extent(ordered: Floats) -> tuple[float, float]:
    """The least and greatest values, but for strays."""
    strays = _strays(ordered)
    low = (
        ordered[strays]
        if ordered[0] < 0 <= ordered[strays] and not _keep_together(ordered)
        else ordered[0]
    )
    return float(low), float(ordered[-1 - strays])


def _keep_together(ordered: Floats) -> bool:
    """Whether the negative values are a group or a tail. Refunds are of all sizes, as sales are."""
    sizes, positive = -np.unique(ordered[ordered < 0]), ordered[ordered > 0]
    if len(sizes) < _FEWEST_TOGETHER:
        return False
    ranks = np.searchsorted(positive, np.quantile(sizes, _TAILS[::2]))
    return bool(np.ptp(ranks) < _TOGETHER * len(positive))


def _add_skew(scales: list[Scale], points: Floats) -> Mask:
    """As a root does to an even column, whose edge at zero it blunts."""
    centred = points - points.mean(axis=1, keepdims=True)
    skews = np.abs(((centred / centred.std(axis=1, keepdims=True)) ** 3).mean(axis=1))
    is_power = np.array([scale.kind in ("root", "log") for scale in scales])
    return np.asarray(is_power & (skews > skews[0]))
