"""What a build says of itself, remembered between commands so that it is asked only once."""

import json
import re
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from bot.sandbox.toolchains import Identity, toolchains_folder

CACHE = ".identities"
# The first that matches counts: IREE also prints its LLVM's version.
VERSIONS = {
    "iree": re.compile(r"IREE compiler version (\d++\.\d++\.\d++)"),
    "llvm": re.compile(r"(?:(?:LLVM|clang|flang|flang-new) version|LLD) (\d++\.\d++\.\d++\w*+)"),
}
COMMIT = re.compile(r"version .*?[ (]([0-9a-f]{40}|(?=\d*+[a-f])[0-9a-f]{7,12})(?:\)|$)", re.MULTILINE)
ASSERTIONS = ("with assertions", "+assertions")


def read_identity(said: str) -> Identity:
    """From the output of `--version`."""
    versions = ((project, found[1]) for project, pattern in VERSIONS.items() if (found := pattern.search(said)))
    project, version = next(versions, ("llvm", "unknown"))
    commit = found[1][:12] if (found := COMMIT.search(said)) else None
    return Identity(project, version, any(sign in said for sign in ASSERTIONS), commit)


def recall(subject: str, stamp: str) -> Identity | None:
    """What was remembered of `subject`, unless its stamp has changed since."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        return Identity(**json.loads((toolchains_folder() / CACHE / subject).read_bytes())[stamp])
    return None


def remember(subject: str, stamp: str, identity: Identity) -> None:
    """Where the folder is read-only, the next command asks again."""
    folder = toolchains_folder() / CACHE
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, subject).write_text(json.dumps({stamp: asdict(identity)}), encoding="utf-8")
            Path(scratch, subject).replace(folder / subject)
