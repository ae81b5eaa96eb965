"""The text files in a download. All in memory: a member's name is never used as a path."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from bot.fetch.limits import FetchLimits, LinkRefusedError

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_TAR_MAGIC, _TAR_MAGIC_OFFSET = b"ustar", 257
_MOST_ENTRIES = 1000
# The other methods of the zip format unpack a whole block at once, whatever size is asked for.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def read_texts(name: str, data: bytes, limits: FetchLimits) -> list[tuple[str, str]]:
    """Each text file's name and content. Binary and oversized members are left out."""
    try:
        texts = (
            (PurePosixPath(path).name, content.decode("utf-8-sig", "replace"))
            for path, content in _files(name, data, limits)
            if content and len(content) <= limits.text_bytes and b"\0" not in content
        )
        return list(islice(texts, limits.members))
    except _DAMAGE as error:
        raise LinkRefusedError(f"the archive is damaged: {error}") from error


def _files(name: str, data: bytes, limits: FetchLimits) -> Iterator[tuple[str, bytes]]:
    if data.startswith(_GZIP_MAGIC):
        name, data = name.removesuffix(".gz"), gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.unpacked_bytes + 1)
        _check_size(len(data), limits)
    if data.startswith(_ZIP_MAGIC):
        yield from _zip_members(data, limits)
    elif data.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET):
        yield from _tar_members(data)
    else:
        yield name, data


def _zip_members(data: bytes, limits: FetchLimits) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        bounded = (member for member in archive.infolist()[:_MOST_ENTRIES] if member.compress_type in _BOUNDED_METHODS)
        members = [member for member in bounded if member.file_size <= limits.text_bytes]
        _check_size(sum(member.file_size for member in members), limits)
        for member in members:
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size)


def _tar_members(data: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for member in islice(archive, _MOST_ENTRIES):
            if member.isfile() and not member.issparse() and (file := archive.extractfile(member)):
                yield member.name, file.read()


def _check_size(size: int, limits: FetchLimits) -> None:
    if size > limits.unpacked_bytes:
        raise LinkRefusedError(f"it unpacks to more than {limits.unpacked_bytes:,} bytes")
