"""The parts of a model file: each is written as plain values, and read back with every check."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.groups.hierarchy import Hierarchy, Merge
from gmm_core.groups.model import GroupModel
from gmm_core.limits import MAX_COMPONENTS, MAX_FILE_COLUMNS, MAX_FITTED_COLUMNS
from gmm_core.mixture import Mixture
from gmm_core.preparation.gaps import LEAST_SHARE, Noise
from gmm_core.preparation.recording import Recording
from gmm_core.preparation.rounding import Resolution
from gmm_core.preparation.scales import SCALE_KINDS, Scale
from gmm_core.project import fields as read
from gmm_core.project.fields import require
from gmm_core.tables.features import LOG_OF_COUNT, Features
from gmm_core.wording import quoted

Fields = dict[str, Any]

_VERSION_1_SCALES = {"none": Scale(), "log": Scale("log"), "log1p": LOG_OF_COUNT}
_COLUMN = "name unit scale limits steps fences reads_limits past_limits zero_is_none"
_GROUPS = "weights means covariances zero_chances background box merges supported count names"


def mixture_fields(mixture: Mixture) -> Fields:
    return {name: getattr(mixture, name).tolist() for name in ("weights", "means", "covariances")}


def read_mixture(fields: Fields, size: int) -> Mixture:
    weights, means = read.numbers(fields, "weights", 1), read.numbers(fields, "means", 2)
    require(len(weights) <= MAX_COMPONENTS, f"It has more than {MAX_COMPONENTS} components.")
    require(size <= MAX_FITTED_COLUMNS, f"It has more than {MAX_FITTED_COLUMNS} fitted columns.")
    require(means.shape[1] == size, f"Each mean must have {size} entries, one for each column.")
    return Mixture(weights, means, read.numbers(fields, "covariances", 3, read.LARGEST**2))


def features_fields(features: Features, units: Fields) -> Fields:
    columns = [
        {
            "name": name,
            "unit": units.get(name),
            "scale": asdict(recording.scale),
            "limits": read.written_ends(recording.limits),
            # Only these steps, as the places of the others are cells of the table.
            "steps": recording.resolution.step_at(np.array(recording.limits)).tolist(),
            "fences": read.written_ends(recording.fences),
            "reads_limits": recording.reads_limits,
            "past_limits": list(recording.past_limits),
            "zero_is_none": recording.zero_is_none,
        }
        for name, recording in zip(features.columns, features.recordings, strict=True)
    ]
    projection = None
    if features.centre is not None and features.loadings is not None:
        projection = {"centre": features.centre.tolist(), "loadings": features.loadings.tolist()}
        projection["spreads"] = None if features.spreads is None else features.spreads.tolist()
        noise = features.noise
        projection["noise"] = noise and noise._asdict() | {"shares": noise.shares.tolist()}
    return {"columns": columns, "projection": projection}


def read_features(fields: Fields, version: int) -> tuple[Features, dict[str, str]]:
    """And the columns' units."""
    require(
        isinstance(fields["columns"], list) and 1 <= len(fields["columns"]) <= MAX_FILE_COLUMNS,
        f"It must list from 1 to {MAX_FILE_COLUMNS:,} columns.",
    )
    keys = "name transform unit" if version == 1 else _COLUMN
    columns = [read.record(column, keys, "Each column") for column in fields["columns"]]
    for name, unit in ((column["name"], column["unit"]) for column in columns):
        require(read.is_text(name) and name, "Each column must have a name.")
        require(
            unit is None or (read.is_text(unit) and unit),
            f"The unit of {quoted(name)} must be text.",
        )
    names = tuple(column["name"] for column in columns)
    require(len(set(names)) == len(names), "It repeats a column.")
    projection = _projection(fields["projection"], len(columns), version)
    recordings = tuple(map(_version_1_recording if version == 1 else _recording, columns))
    units = {column["name"]: column["unit"] for column in columns if column["unit"]}
    return Features(names, recordings, *projection), units


def _projection(
    value: Any, size: int, version: int
) -> tuple[Floats | None, Floats | None, Floats | None, Noise | None]:
    """Its centre, loadings, spreads and noise."""
    if value is None:
        return None, None, None, None
    fields = read.record(
        value, "centre loadings" + " spreads noise" * (version > 1), "The projection"
    )
    centre, loadings = read.numbers(fields, "centre", 1), read.numbers(fields, "loadings", 2)
    require(
        len(centre) == loadings.shape[1] == size,
        f"The projection must have one entry for each of the {size} columns.",
    )
    if fields.get("spreads") is None:
        return centre, loadings, None, None
    spreads = read.numbers(fields, "spreads", 1)
    require(
        len(spreads) == size
        and np.allclose(np.linalg.svdvals(loadings * spreads), 1)
        and len(loadings) <= size,
        "The projection's loadings, times its spreads, must be orthonormal.",
    )
    noise = read.record(fields["noise"], "variance shares share_seen", "The projection's noise")
    shares = read.numbers(noise, "shares", 1, largest=1)
    require(
        len(shares) == len(loadings) and shares.min() >= LEAST_SHARE,
        f"The noise must have a share from {LEAST_SHARE:g} to 1 for each component.",
    )
    variance, seen = read.number(noise, "variance", 1e-300), read.number(noise, "share_seen", 0, 1)
    return centre, loadings, spreads, Noise(variance, shares, seen)


def groups_fields(model: GroupModel) -> Fields:
    return mixture_fields(model.mixture) | {
        "zero_chances": model.zero_chances.tolist() if model.zero_chances.size else None,
        "background": model.background,
        "box": model.box.tolist(),
        "merges": [merge._asdict() for merge in model.hierarchy.merges],
        "supported": model.hierarchy.n_groups,
        "count": model.n_groups,
        "names": list(model.names),
    }


def read_groups(value: Any, features: Features) -> GroupModel:
    fields = read.record(value, _GROUPS, "The groups")
    mixture = read_mixture(fields, len(features.names))
    size = mixture.n_components
    require(mixture.weights.all(), "Each of the groups' components must have some weight.")
    chances = (
        np.zeros((size, 0))
        if fields["zero_chances"] is None
        else read.numbers(fields, "zero_chances", 2, 1)
    )
    require(
        chances.shape == (size, len(features.zero_columns))
        and ((chances > 0) & (chances < 1)).all(),
        "Each component needs a chance for each column in which zero means none.",
    )
    box = read.numbers(fields, "box", 2)
    require(
        box.shape == (2, mixture.n_columns) and (box[0] < box[1]).all(),
        "The box must have two ends for each column.",
    )
    require(
        isinstance(fields["merges"], list) and len(fields["merges"]) == size - 1,
        f"There must be {size - 1} merges.",
    )
    merges = tuple(_merge(merge, size) for merge in fields["merges"])
    hierarchy = Hierarchy(merges, read.whole(fields, "supported", 1, size))
    require(not hierarchy.membership(1).any(), "The merges must join every component.")
    count, names = read.whole(fields, "count", 1, size), fields["names"]
    require(
        isinstance(names, list) and len(names) in (0, count) and all(map(read.is_text, names)),
        "The names must be texts, one for each group.",
    )
    background = read.number(fields, "background", 1e-12, 0.99)
    return GroupModel(features, mixture, chances, background, box, hierarchy, count, tuple(names))


def _version_1_recording(column: Fields) -> Recording:
    require(
        column["transform"] in list(_VERSION_1_SCALES),
        f"The transform of {quoted(column['name'])} must be one of {', '.join(_VERSION_1_SCALES)}.",
    )
    return Recording(_VERSION_1_SCALES[column["transform"]])


def _recording(column: Fields) -> Recording:
    scale = read.record(column["scale"], "kind shift width", "Each scale")
    require(
        scale["kind"] in list(SCALE_KINDS),
        f"The scale of {quoted(column['name'])} must be one of {', '.join(SCALE_KINDS)}.",
    )
    limits, steps = read.ends(column, "limits"), read.numbers(column, "steps", 1)
    require(len(steps) == 2 and steps.min() >= 0, "Each limit needs a step of 0 or more.")
    past = read.numbers(column, "past_limits", 1)
    require(len(past) == 2 and past.min() > 0, "past_limits must be two ratios above 0.")
    flags = {key: column[key] for key in ("reads_limits", "zero_is_none")}
    require(
        all(type(flag) is bool for flag in flags.values()),
        f"{' and '.join(flags)} must be true or false.",
    )
    return Recording(
        Scale(
            scale["kind"],
            read.number(scale, "shift"),
            read.number(scale, "width", 1 / read.LARGEST),
        ),
        Resolution(np.clip(limits, -read.LARGEST, read.LARGEST), steps),
        limits=limits,
        fences=read.ends(column, "fences"),
        past_limits=(float(past[0]), float(past[1])),
        **flags,
    )


def _merge(value: Any, components: int) -> Merge:
    fields = read.record(value, "first second", "Each merge")
    return Merge(*(read.whole(fields, side, 0, components - 1) for side in Merge._fields))
