"""What the user asks for: `DataSpec` says how a table is used, `ModelSpec` which model is wanted.

A link, the command's flags, a cache key and the exported script are all these two values written
out, by way of each field's `Option`. So a new option is one field.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from gmm_core.errors import DataError
from gmm_core.families import FAMILIES, family_named
from gmm_core.limits import MAX_COMPONENTS, MAX_FITTED_COLUMNS

SCALE_FIELDS = {
    "none": "plain",
    "log": "logs",
    "root": "roots",
    "signed": "signed",
    "share": "shares",
}

MOST_SEED = 10**9


@dataclass(frozen=True)
class Option:
    link: str  # its key in a link
    flag: str
    kind: Literal["columns", "column", "integer", "choice", "switch"]
    help: str
    allowed: Sequence[Any] = ()

    def to_link(self, value: Any, columns: Sequence[str]) -> str:
        """Columns go by their positions in the table, so that no name enters an address."""
        if self.kind in ("columns", "column"):
            names = value if self.kind == "columns" else filter(None, [value])
            return ".".join(str(columns.index(name)) for name in names) or "none"
        return str(int(value) if self.kind == "switch" else value)

    def from_link(self, text: str, columns: Sequence[str]) -> Any:
        """Raises `ValueError` for text that `to_link` could not have written."""
        match self.kind:
            case "columns" | "column":
                places = [] if text == "none" else [int(part) for part in text.split(".")]
                names = tuple(dict.fromkeys(columns[range(len(columns)).index(p)] for p in places))
                return names if self.kind == "columns" else next(iter(names), "")
            case "switch":
                return bool(("0", "1").index(text))
        value = int(text) if self.kind == "integer" else text
        return self.allowed[self.allowed.index(value)]


def _option(default: Any, *parts: Any) -> Any:
    return field(default=default, metadata={"option": Option(*parts)})


@dataclass(frozen=True)
class Spec:
    def __post_init__(self) -> None:
        for name, option in self.options():
            value = getattr(self, name)
            if option.kind == "columns" and value is not None:
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
            elif option.allowed and value is not None and value not in option.allowed:
                allowed = option.allowed
                wanted = (
                    f"one of {', '.join(allowed)}"
                    if option.kind == "choice"
                    else (f"a whole number from {allowed[0]} to {allowed[-1]:,}")
                )
                raise DataError(f"The value of {name} must be {wanted}, not {value!r}.")

    @classmethod
    def options(cls) -> Iterator[tuple[str, Option]]:
        return ((each.name, each.metadata["option"]) for each in fields(cls))

    def changes(self) -> dict[str, Any]:
        """The fields that differ from their defaults: `type(spec)(**spec.changes()) == spec`."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}


@dataclass(frozen=True)
class DataSpec(Spec):
    """A field left at None is worked out from the table."""

    columns: tuple[str, ...] | None = _option(
        None, "cols", "--columns", "columns", "the columns to fit (default: the measurements)"
    )
    labels: tuple[str, ...] | None = _option(
        None, "labels", "--labels", "columns", "known groups, to compare with; never fitted"
    )
    # A column that none of these five names has its scale found from its values.
    logs: tuple[str, ...] = _option((), "logs", "--log", "columns", "fit their logarithms")
    roots: tuple[str, ...] = _option((), "roots", "--root", "columns", "fit their square roots")
    signed: tuple[str, ...] = _option(
        (), "signed", "--signed-log", "columns", "fit their asinh, which allows negatives"
    )
    shares: tuple[str, ...] = _option(
        (), "shares", "--share", "columns", "fit their logits, as shares of 1 or 100"
    )
    plain: tuple[str, ...] = _option((), "plain", "--plain", "columns", "fit them as they are")
    as_given: bool = _option(
        False,
        "asgiven",
        "--as-given",
        "switch",
        "look for no scale, limit, zero or copied row, and reduce only past 100 columns",
    )
    weight: str | None = _option(
        None, "weight", "--weight", "column", 'the column of row weights; "" for none'
    )
    weight_kind: str | None = _option(
        None, "weights", "--weight-kind", "choice", "default: worked out", ("counts", "relative")
    )
    principal: int | None = _option(
        None,
        "pcs",
        "--principal",
        "integer",
        "fit this many principal components, or with 0 the columns (default: by the table's width)",
        range(MAX_FITTED_COLUMNS + 1),
    )
    keep_outliers: bool = _option(False, "wild", "--keep-wild", "switch", "fit the outliers too")
    outcomes: tuple[str, ...] | None = _option(
        None, "outcomes", "--outcomes", "columns", "to compare between the groups (default: labels)"
    )

    @property
    def scales(self) -> dict[str, str]:
        """The kind of scale of each column that has been given one."""
        return {name: kind for kind, field in SCALE_FIELDS.items() for name in getattr(self, field)}

    def with_scale(self, column: str, kind: str | None) -> "DataSpec":
        """None leaves it to be found."""
        scales = self.scales | {column: kind}
        named: dict[str, Any] = {
            f: tuple(n for n in scales if scales[n] == k) for k, f in SCALE_FIELDS.items()
        }
        return replace(self, **named)


@dataclass(frozen=True)
class ModelSpec(Spec):
    """What is left at None is chosen: components and family by the criterion, groups by merging."""

    components: int | None = _option(
        None, "k", "-k", "integer", "the number of components", range(1, MAX_COMPONENTS + 1)
    )
    family: str | None = _option(
        None,
        "family",
        "--family",
        "choice",
        "full, tied, diag, spherical or a code such as VEE",
        tuple(family.code for family in FAMILIES),
    )
    criterion: str = _option(
        "bic", "by", "--criterion", "choice", "default: bic", ("bic", "icl", "aic")
    )
    groups: int | None = _option(
        None, "groups", "--groups", "integer", "the number of groups", range(1, MAX_COMPONENTS + 1)
    )
    seed: int = _option(0, "seed", "--seed", "integer", "default: 0", range(MOST_SEED + 1))
    alone: bool = _option(
        False, "alone", "--alone", "switch", "try no other count or family than those given: faster"
    )

    def __post_init__(self) -> None:
        if self.family is not None:
            object.__setattr__(self, "family", family_named(self.family).code)
        super().__post_init__()
