"""Writing files so that nothing the user had is lost."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from gmm_ui.cli.arguments import CommandError


def check_outputs(outputs: Mapping[str, Path | None], inputs: Sequence[Path]) -> None:
    """Find what would go wrong before the work is done. `outputs` are keyed by their flags."""
    claimed = dict.fromkeys(inputs, "an input")
    for flag, path in outputs.items():
        if path is None:
            continue
        with _explained(path):
            for other, use in claimed.items():
                if _same_file(path, other):
                    raise CommandError(f"{flag} would overwrite “{other}”, which is {use}.")
            if path.exists() and not path.is_file():
                raise CommandError(f"Cannot write “{path}”: it is not an ordinary file.")
            if path.exists():
                path.open("ab").close()
            probe = _draft_of(path)
            probe.touch(exist_ok=False)
            probe.unlink()
        claimed[path] = f"given to {flag} too"


def write_all(contents: Mapping[Path, bytes]) -> None:
    """No file takes its place until all of them are complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            drafts[path] = draft = _draft_of(path)
            with _explained(path), draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            with _explained(path):
                draft.replace(_real(path))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _draft_of(path: Path) -> Path:
    """Beside the file itself, even if `path` is a link, since a rename cannot cross disks."""
    return _real(path).parent / f".gmm-explorer-{secrets.token_hex(6)}.part"


def _same_file(first: Path, second: Path) -> bool:
    first, second = _real(first), _real(second)
    if first.exists() and second.exists():
        return first.samefile(second)
    # Many disks ignore case, and of files that are not there yet one cannot ask.
    return str(first).casefold() == str(second).casefold() and first.exists() == second.exists()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"Cannot write “{path}”: {error.strerror}.") from error
