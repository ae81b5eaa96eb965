"""The seccomp filter, which libseccomp compiles for this machine's processor."""

import ctypes
import errno
import mmap
import socket
import termios
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from bot.sandbox.process import SandboxError, spool

LIBRARY = "libseccomp.so.2"
# From <seccomp.h> and <sched.h>.
ALLOW, FAIL = 0x7FFF0000, 0x00050000
MASKED_EQUAL = 7
UNKNOWN_CALL = -1
NEW_NAMESPACES = 0x7E020000
INT = 0xFFFFFFFF  # The kernel ignores the rest of an `int` argument.
IOCTLS = ("TCGETS", "TIOCGWINSZ", "TIOCGPGRP", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")


class _ArgumentTest(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("bits", ctypes.c_uint64),
    )


def _where(argument: int, bits: int, mask: int = INT) -> _ArgumentTest:
    return _ArgumentTest(argument, MASKED_EQUAL, mask, bits)


def _allowed() -> Iterator[tuple[str, list[_ArgumentTest]]]:
    groups = tomllib.loads(files(__package__).joinpath("system_calls.toml").read_text(encoding="utf-8"))
    yield from ((name, []) for names in groups.values() for name in names.split())
    yield "clone", [_where(0, 0, mask=NEW_NAMESPACES)]
    yield from ((name, [_where(0, socket.AF_UNIX)]) for name in ("socket", "socketpair"))
    yield "setsockopt", [_where(2, socket.SO_REUSEADDR)]  # Not a larger buffer.
    yield from (("ioctl", [_where(1, getattr(termios, name))]) for name in IOCTLS)
    yield "fallocate", [_where(1, 0)]  # Other modes pass the limit on a file's size.
    # Not shared and anonymous at once: such memory can be kept without counting as any process's.
    yield from (("mmap", [_where(3, 0, mask=flag)]) for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS))


@cache
def compiled_filter() -> bytes:
    try:
        library = ctypes.CDLL(LIBRARY)
    except OSError as error:
        raise SandboxError(f"The sandbox needs Linux and {LIBRARY}. Install the package libseccomp2.") from error
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(FAIL | errno.ENOSYS))
    try:
        for name, conditions in _allowed():
            if (number := library.seccomp_syscall_resolve_name(name.encode())) != UNKNOWN_CALL:
                array = (_ArgumentTest * len(conditions))(*conditions)
                _check(library.seccomp_rule_add_array(rules, ALLOW, number, len(conditions), array))
        with spool() as file:
            _check(library.seccomp_export_bpf(rules, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)


def _check(status: int) -> None:
    if status < 0:
        raise SandboxError(f"The sandbox's seccomp filter cannot be made here ({errno.errorcode[-status]}).")
