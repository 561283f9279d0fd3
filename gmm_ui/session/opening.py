"""Files become sources: those uploaded, and the one named by `gmm-explorer FILE`."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from gmm_core.tables.reading import attach_labels, read_table
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table

FILE_VARIABLE = "GMM_EXPLORER_FILE"


@dataclass(frozen=True, eq=False)
class File:
    """Held in memory only, so that it can be read again with other options."""

    name: str
    content: bytes
    options: Mapping[str, Any] = field(default_factory=dict)  # of `read_table`
    labels: bytes | None = None  # a second file
    on_disk: bool = True  # the visitor has it, under this name

    @cached_property
    def digest(self) -> str:
        """Of the content alone, however it is read."""
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def table(self) -> Table:
        """Without the labels of the second file."""
        return read_table(self.content, **self.options)

    @cached_property
    def source(self) -> Source:
        table = self.table
        digest = hashlib.sha256(repr((self.digest, sorted(self.options.items()))).encode())
        if self.labels is not None:
            table = attach_labels(table, read_table(self.labels))
            digest.update(hashlib.sha256(self.labels).digest())
        file = self.name if self.on_disk and self.labels is None else None
        return Source(self.name, table, digest.hexdigest(), file=file, options=self.options)

    @property
    def is_read(self) -> bool:
        return "table" in vars(self)

    def with_options(self, changes: Mapping[str, Any]) -> "File":
        """None unsets an option."""
        options = {**self.options, **changes}
        return replace(self, options={k: v for k, v in options.items() if v is not None})

    def unread(self) -> "File":
        """The same file, without the memory that its table takes."""
        return self if self is opened_file() else replace(self)


def opened_file() -> File | None:
    return _read_once(Path(path)) if (path := os.environ.get(FILE_VARIABLE)) else None


@cache
def _read_once(path: Path) -> File:
    return File(path.name, path.read_bytes())
