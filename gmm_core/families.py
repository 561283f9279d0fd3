"""The 14 covariance families of Celeux and Govaert (1995), by their mclust codes.

A covariance is a volume times a shape, turned to an orientation. The three letters of a code say
whether each is Equal across components, Variable, or the Identity (round, or along the axes).
"""

from dataclasses import dataclass

from gmm_core.errors import DataError

_ALIASES = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"}
_CODES = "VVV EEE VVI VII EII EEI VEI EVI VEE EVE VVE EEV VEV EVV"


@dataclass(frozen=True)
class Family:
    code: str

    @property
    def name(self) -> str:
        """scikit-learn's name for the usual four, and the code for the rest."""
        return next((alias for alias, code in _ALIASES.items() if code == self.code), self.code)

    @property
    def description(self) -> str:
        volume, shape, orientation = tuple(self.code)
        volumes = {"E": "equal volume", "V": "own volume"}
        if shape == "I":
            return f"round, {volumes[volume]}"
        shapes = {"E": "equal shape", "V": "own shape"}
        orientations = {"E": "equal orientation", "V": "own orientation", "I": "along the axes"}
        return f"{volumes[volume]}, {shapes[shape]}, {orientations[orientation]}"

    @property
    def diagonal(self) -> bool:
        return self.code[2] == "I"

    @property
    def depends_on_units(self) -> bool:
        """Whether stretching one column can take a mixture out of the family."""
        return self.code in {"EII", "VII", "EEV", "VEV", "EVE", "VVE"}

    def equivalent(self, components: int, columns: int) -> "Family":
        """The most usual family that holds the same mixtures of this size."""
        if columns == 1:
            return Family("EEE" if components > 1 and self.code[0] == "E" else "VVV")
        if components == 1:
            return Family("".join("I" if letter == "I" else "V" for letter in self.code))
        return self

    def n_parameters(self, components: int, columns: int) -> int:
        """Free parameters of the whole mixture: weights, means and covariances."""
        copies = {"I": 0, "E": 1, "V": components}
        sizes = (1, columns - 1, columns * (columns - 1) // 2)
        covariances = sum(copies[kind] * size for kind, size in zip(self.code, sizes, strict=True))
        return components - 1 + components * columns + covariances

    def rows_needed(self, columns: int) -> int:
        """The fewest rows that determine what a component has of its own."""
        if self.code[2] == "V":
            return columns + 1
        if self.code[1:] == "VE":
            return columns + 1  # with fewer, the shared axes can turn until it is flat
        return 2 if "V" in self.code else 1


FAMILIES = tuple(Family(code) for code in _CODES.split())
FULL = FAMILIES[0]
USUAL_FAMILIES = FAMILIES[:4]


def family_named(name: str | Family) -> Family:
    if isinstance(name, Family):
        return name
    family = Family(_ALIASES.get(str(name).lower(), str(name).upper()))
    if family not in FAMILIES:
        known = ", ".join([*_ALIASES, *_CODES.split()])
        raise DataError(f"There is no covariance family {name!r}. Choose one of {known}.")
    return family


def distinct_families(columns: int) -> tuple[Family, ...]:
    """With one column there is no shape or orientation, and only two families differ."""
    return FAMILIES if columns > 1 else FAMILIES[:2]
