"""A gzip or zip of one table. What is inside is held to the limit on any file."""

import gzip
import io
import re
import zipfile
import zlib
from typing import IO

from gmm_core.errors import DataError
from gmm_core.limits import MAX_FILE_BYTES
from gmm_core.notes import Note, NoteKind
from gmm_core.wording import listed, quoted

_OF_A_DOCUMENT = re.compile(r"\[Content_Types\]\.xml|mimetype|xl/.*")
_NO_TABLE = re.compile(
    r"(?i)__MACOSX/.*|(.*/)?(\..*|(readme|licen[cs]e|thumbs\.db).*|.*\.(md|pdf|names)|)"
)
# The other methods unpack a whole block at once, however large it turns out.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpacked(content: bytes) -> tuple[bytes, list[Note]]:
    """Any other content, a workbook included, comes back as it is."""
    try:
        if content.startswith(b"\x1f\x8b"):
            return _bounded(gzip.GzipFile(fileobj=io.BytesIO(content))), []
        if content.startswith(b"PK\x03\x04"):
            return _only_member(content)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise DataError("The archive or workbook is damaged or incomplete.") from error
    return content, []


def _only_member(content: bytes) -> tuple[bytes, list[Note]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if any(map(_OF_A_DOCUMENT.fullmatch, archive.namelist())):
            return content, []
        members = [m for m in archive.infolist() if not _NO_TABLE.fullmatch(m.filename)]
        if len(members) != 1:
            names = listed([quoted(member.filename) for member in members] or ["no table"])
            raise DataError(f"The archive holds {names}. Unpack it and choose one table.")
        (member,) = members
        if member.flag_bits & 1 or member.compress_type not in _BOUNDED_METHODS:
            raise DataError("The archive has a password or an unusual method. Unpack it first.")
        _check_size(member.file_size)
        note = Note(NoteKind.FILE, f"Read {quoted(member.filename)} from the archive.")
        with archive.open(member) as file:
            return _bounded(file), [note]


def _bounded(file: io.BufferedIOBase | IO[bytes]) -> bytes:
    content = file.read(MAX_FILE_BYTES + 1)
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 1024**2
        raise DataError(f"The file would unpack to more than the limit of {limit} MB.")
