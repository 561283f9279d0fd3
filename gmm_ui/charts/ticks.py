"""Ticks in the data's own units, for an axis that is drawn on a column's fitted scale."""

from typing import TypeGuard

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.tables.names import ScaledName

_TICKS = 6
_SCALE_NAMES = {"log": "log", "root": "square-root", "signed": "signed log", "share": "logit"}


def is_scaled(name: str) -> TypeGuard[ScaledName]:
    return isinstance(name, ScaledName) and name.scale.kind != "none"


def scale_note(name: str) -> str:
    """To follow the name in an axis title."""
    return f", {_SCALE_NAMES[name.scale.kind]} scale" if is_scaled(name) else ""


def own_units(name: str, values: Floats) -> Floats:
    return name.scale.back(np.asarray(values, float)) if isinstance(name, ScaledName) else values


def as_stated(name: str, values: Floats) -> Floats:
    """In the data's units, and never a negative count, though its scale starts a step below 0."""
    own = own_units(name, values)
    return own.clip(0) if is_scaled(name) and name.scale.kind in ("log", "root") else own


def middle_range(name: str, mean: float, sd: float) -> Floats:
    """The low end, median and high end of a component's middle 68%."""
    return as_stated(name, mean + sd * np.array([-1, 0, 1]))


def ticks(name: ScaledName, count: int = _TICKS) -> tuple[list[float], list[str]]:
    """Where they stand, and what they read: the roundest number in each stretch of the axis."""
    low, high = name.ends
    step = (high - low) / count
    centres = low + step * (np.arange(-2, count + 2) + 0.5)
    ends = zip(*(name.scale.back(centres + side * step / 3) for side in (-1, 1)), strict=True)
    values = np.unique([_roundest(start, stop) for start, stop in ends])
    places = name.scale.forward(values)
    kept = np.isfinite(places)
    texts = [
        f"{v:,.12g}".replace("-", "−") if 1e-4 <= abs(v) < 1e9 else f"{v:.3g}" for v in values[kept]
    ]
    return places[kept].tolist(), texts


def _roundest(start: float, stop: float) -> float:
    if start <= 0 <= stop or not stop > start:
        return 0.0 if stop > start else start
    top = int(np.floor(np.log10(max(abs(start), abs(stop)))))
    for power in range(top, top - 15, -1):
        for unit in (10.0**power * factor for factor in (10, 5, 2, 1)):
            if (value := np.ceil(start / unit) * unit) <= stop:
                return float(f"{value:.12g}")
    return start
