"""The files in a download. All in memory: a member's name is never used as a path."""

import base64
import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from bot.core.invocation.languages import extension_of
from bot.core.text.thread import Attachment
from bot.fetch.limits import FetchLimits, LinkRefusedError

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_TAR_MAGIC, _TAR_MAGIC_OFFSET = b"ustar", 257
# LLVM's bitcode, bare and wrapped, and MLIR's bytecode. Their names prove nothing: people call textual IR `.bc` too.
_IR_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"ML\xefR")
_BINARY_INPUTS = ("o", "obj", "a", "so", "onnx", "pb", "tflite", "spv")
_MACOS_METADATA = "._"  # Before the name of the file that it describes.
_MOST_ENTRIES = 1000
# The other methods of the zip format unpack a whole block at once, whatever size is asked for.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def read_files(url: str, name: str, data: bytes, limits: FetchLimits) -> list[Attachment]:
    """Its text files and binary inputs. Other binary files, and oversized ones, are left out."""
    try:
        files = _files(name, data, limits)
        attachments = (_attachment(url, PurePosixPath(path).name, content, limits) for path, content in files)
        return list(islice(filter(None, attachments), limits.members))
    except _DAMAGE as error:
        raise LinkRefusedError(f"the archive is damaged: {error}") from error


def _attachment(url: str, name: str, content: bytes, limits: FetchLimits) -> Attachment | None:
    if not content or name.startswith(_MACOS_METADATA):
        return None
    if content.startswith(_IR_MAGIC) or extension_of(name) in _BINARY_INPUTS:
        fits = len(content) <= limits.binary_bytes
        return Attachment(url, name, base64.b64encode(content).decode(), is_binary=True) if fits else None
    is_text = len(content) <= limits.text_bytes and b"\0" not in content
    return Attachment(url, name, content.decode("utf-8-sig", "replace")) if is_text else None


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
