"""tantivy ends each file with a checksum, but would read a damaged one without checking it."""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from pydantic import BaseModel

_CHUNK_BYTES = 1 << 20
_TRAILER = struct.Struct("<II")  # The footer's length, and a magic number.
_SEGMENT_SUFFIXES = ("idx", "pos", "term", "store", "fast", "fieldnorm")


class _Deletes(BaseModel):
    opstamp: int


class _Segment(BaseModel):
    segment_id: UUID
    deletes: _Deletes | None = None


class _Meta(BaseModel):
    segments: list[_Segment]


class _Footer(BaseModel):
    crc: int


def verify_checksums(folder: Path) -> None:
    """Raises `ValueError` or `OSError` if a file of the last commit is damaged or missing."""
    for file in _committed_files(folder):
        with file.open("rb") as stream:
            trailer_start = stream.seek(-_TRAILER.size, io.SEEK_END)
            footer_length, _ = _TRAILER.unpack(stream.read())
            length = stream.seek(trailer_start - footer_length)
            expected = _Footer.model_validate_json(stream.read(footer_length)).crc
            stream.seek(0)
            checksum = 0
            for start in range(0, length, _CHUNK_BYTES):
                checksum = zlib.crc32(stream.read(min(_CHUNK_BYTES, length - start)), checksum)
        if checksum != expected:
            raise ValueError(f"{file.name} does not match its checksum")


def _committed_files(folder: Path) -> Iterator[Path]:
    """A kill can leave other files half written, which does no harm."""
    if not (meta := folder / "meta.json").exists():
        return
    for segment in _Meta.model_validate_json(meta.read_bytes()).segments:
        deletes = [f"{segment.deletes.opstamp}.del"] if segment.deletes else []
        yield from (folder / f"{segment.segment_id.hex}.{suffix}" for suffix in (*_SEGMENT_SUFFIXES, *deletes))
