"""A table and where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gmm_core.mixture import Mixture
from gmm_core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Source:
    """A table and where it came from."""

    title: str
    table: Table
    digest: str  # differs whenever the content does
    public: bool = False  # bundled or generated, so it may be shared between visitors
    about: str = ""
    truth: Mixture | None = None  # over the table's measurements, if it was drawn from a mixture
    example: str | None = None  # the key of a bundled example
    file: str | None = None  # the name of a file that holds the whole table
    options: Mapping[str, Any] = field(default_factory=dict)  # given to `read_table`
