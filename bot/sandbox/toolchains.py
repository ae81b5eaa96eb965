"""Finding the installed compilers, and the least that the sandbox must see to run them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.core.errors import UserError
from bot.core.invocation.tools import RUNNABLE

SYSTEM_LIBRARIES = Path("/usr/lib")
HELPERS = ("llvm-reduce", "llvm-symbolizer")
BESIDE_BIN = ("include", "lib", "lib64")


@dataclass(frozen=True, slots=True)
class Toolchain:
    folder: Path  # Holds the programs.
    tools: frozenset[str]  # The known compilers among them.
    helpers: frozenset[str] = frozenset()
    mounts: tuple[Path, ...] = ()  # What it needs beyond the system's folders.


def find_toolchains(extra: Sequence[Path] = ()) -> tuple[Toolchain, ...]:
    """The operator's own builds, then Debian's releases. Runs nothing."""
    packaged = (
        Toolchain(folder, _programs(folder, RUNNABLE), _programs(folder, HELPERS))
        for folder in sorted(SYSTEM_LIBRARIES.glob("llvm-*/bin"))
    )
    return (*map(_own_build, extra), *(toolchain for toolchain in packaged if toolchain.tools))


def _own_build(given: Path) -> Toolchain:
    folder = (given / "bin" if (given / "bin").is_dir() else given).resolve()
    if not folder.is_dir():
        raise UserError(f"The toolchain {given} is not a folder.")
    tools, helpers = _programs(folder, RUNNABLE), _programs(folder, HELPERS)
    if not tools:
        raise UserError(f"The toolchain {given} holds none of the known tools: {', '.join(RUNNABLE)}.")
    # File by file, since a build folder may lie beside keys and databases.
    mounts = [*(folder / name for name in sorted(tools | helpers)), *folder.glob("*.so"), *folder.glob("*.so.*")]
    if folder.name == "bin":
        mounts += (folder.parent / name for name in BESIDE_BIN)
    for mount in mounts:
        if any(own.is_relative_to(mount.resolve()) for own in (Path(__file__).resolve(), Path.cwd())):
            raise UserError(f"The sandbox would see the bot's own files in {mount}. Install that toolchain apart.")
    return Toolchain(folder, tools, helpers, tuple(mount for mount in mounts if mount.exists()))


def _programs(folder: Path, names: Sequence[str]) -> frozenset[str]:
    return frozenset(name for name in names if (folder / name).is_file() and os.access(folder / name, os.X_OK))
