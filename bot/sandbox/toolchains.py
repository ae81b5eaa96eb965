"""Finding the installed compilers, and the least that the sandbox must see to run them. Nothing here runs one."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from bot.core.errors import UserError
from bot.core.invocation.tools import RUNNABLE
from bot.core.runs import order_of
from bot.core.scripts import FRAMEWORKS, INTERPRETER

SYSTEM_LIBRARIES = Path("/usr/lib")
SYSTEM_DATA = "/usr/local/share"
RECORD = "toolchain.json"
COMMIT_FILE = "COMMIT"  # Beside `bin`, for a build whose `--version` may not name its commit.
HELPERS = ("llvm-reduce", "llvm-symbolizer")
FORMER_NAMES = {"flang": "flang-new"}
BESIDE_TOOLS = ("*.so", "*.so.*", "*.cfg")
BESIDE_BIN = ("include", "lib", "lib64", "*-conda-linux-gnu")  # The last holds the sysroot of conda's clang.


@dataclass(frozen=True, slots=True)
class Identity:
    project: str
    version: str
    has_assertions: bool = False
    commit: str | None = None


@dataclass(frozen=True, slots=True)
class Toolchain:
    folder: Path  # Holds the programs.
    tools: frozenset[str]  # The known compilers among them; or Python, and the framework that it has.
    helpers: frozenset[str] = frozenset()
    mounts: tuple[Path, ...] = ()  # What it needs beyond the system's folders.
    name: str | None = None  # If `toolchains add` gave it one.
    identity: Identity | None = None  # Of a release that `toolchains add` installed, which never changes.
    commit: str | None = None  # As its COMMIT_FILE has it.

    @property
    def is_own_build(self) -> bool:
        return bool(self.mounts) and self.identity is None

    def path(self, program: str) -> Path:
        path = self.folder / (INTERPRETER if program in FRAMEWORKS else program)
        return self.folder / FORMER_NAMES[program] if program in FORMER_NAMES and not path.exists() else path


@dataclass(frozen=True, slots=True)
class Record:
    """What `toolchains add` keeps in a toolchain's folder: where an operator's build is, or what a release is."""

    own_build: str | None = None
    package_version: str = ""
    identity: Identity | None = None
    programs: Sequence[str] = ()  # All of them, since the known compilers may grow.

    def write(self, home: Path) -> None:
        (home / RECORD).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    def toolchain(self, home: Path) -> Toolchain:
        if self.own_build:
            return replace(own_build(Path(self.own_build)), name=home.name)
        prefix = home.resolve()
        tools, helpers = _known(self.programs)
        if self.identity and self.identity.project in FRAMEWORKS:  # Any other build's Python is never run.
            tools = frozenset((INTERPRETER, self.identity.project))
        return Toolchain(prefix / "bin", tools, helpers, (prefix,), home.name, self.identity)


@dataclass(frozen=True, slots=True)
class Toolchains:
    """Those of this moment: each iteration looks again, and leaves out an own build that is gone or half built."""

    extra: Sequence[Path] = ()

    def __iter__(self) -> Iterator[Toolchain]:
        """The operator's `extra` builds, those in the toolchains folder, then Debian's releases."""
        found = []
        for folder in self.extra:
            with suppress(UserError):
                found.append(own_build(folder))
        for home, record in records().items():
            with suppress(UserError):
                found.append(record.toolchain(home))
        for folder in sorted(SYSTEM_LIBRARIES.glob("llvm-*/bin")):
            found.append(Toolchain(folder, *_known(_programs(folder))))
        by_folder: dict[Path, Toolchain] = {}
        for toolchain in found:
            if toolchain.folder not in by_folder or toolchain.identity:  # A release knows best what it needs.
                by_folder[toolchain.folder] = toolchain
        return (toolchain for toolchain in by_folder.values() if toolchain.tools)


def find_toolchains(extra: Sequence[Path] = ()) -> tuple[Toolchain, ...]:
    """Raises a UserError if a folder in `extra` is no toolchain."""
    for folder in extra:
        own_build(folder)
    return tuple(Toolchains(extra))


def toolchains_folder() -> Path:
    if chosen := os.environ.get("TOOLCHAINS_DIR"):
        return Path(chosen).expanduser().absolute()
    # Root's sandbox runs as `nobody`, who cannot enter root's home.
    data = os.environ.get("XDG_DATA_HOME") or (SYSTEM_DATA if os.geteuid() == 0 else "~/.local/share")
    return Path(os.path.expanduser(data), "crash-triage", "toolchains")  # noqa: PTH111 - a user may have no home


def records() -> dict[Path, Record]:
    """By each toolchain's folder, older releases first. One with a damaged record counts as not installed."""
    found = {}
    with suppress(OSError):
        for home in sorted(
            toolchains_folder().iterdir(), key=lambda home: (home.name.split("@")[0], order_of(home.name))
        ):
            with suppress(OSError, ValueError, TypeError, KeyError):
                fields = json.loads((home / RECORD).read_bytes())
                found[home] = Record(**fields | {"identity": fields["identity"] and Identity(**fields["identity"])})
    return found


def unusable() -> dict[str, str]:
    """By name, why each build that was registered cannot be used."""
    causes = {}
    for home, record in records().items():
        try:
            record.toolchain(home)
        except UserError as error:
            causes[home.name] = str(error)
    return causes


def own_build(given: Path, also: Collection[str] = ()) -> Toolchain:
    """`also` are tools to take beside the known ones."""
    try:
        folder = (given / "bin" if (given / "bin").is_dir() else given).resolve()
        if not folder.is_dir():
            raise UserError(f"The toolchain {given} is not a folder.")
    except OSError as error:
        raise UserError(f"Cannot read the toolchain {given}: {error.strerror}.") from error
    found = Toolchain(folder, *_known(_programs(folder)))
    found = replace(found, tools=found.tools.union(name for name in also if is_program(folder / name)))
    if not found.tools:
        raise UserError(f"The toolchain {given} holds none of the known tools: {', '.join(RUNNABLE)}.")
    # File by file, since a build folder may lie beside keys and databases.
    mounts = [found.path(name) for name in sorted(found.tools | found.helpers)]
    mounts += sorted(path for pattern in BESIDE_TOOLS for path in folder.glob(pattern))
    if folder.name == "bin":
        mounts += sorted(path for pattern in BESIDE_BIN for path in folder.parent.glob(pattern))
    for mount in mounts:
        if any(own.is_relative_to(mount.resolve()) for own in (Path(__file__).resolve(), Path.cwd())):
            raise UserError(f"The sandbox would see the bot's own files in {mount}. Install that toolchain apart.")
    unseen = (mount for mount in mounts if mount.exists() and not mount.is_relative_to(SYSTEM_LIBRARIES))
    return replace(found, mounts=tuple(unseen), commit=_commit_in(given / COMMIT_FILE))


def _commit_in(file: Path) -> str | None:
    with suppress(OSError):
        if found := re.fullmatch(rb"([0-9a-f]{12})[0-9a-f]*\s*", file.read_bytes()):
            return found[1].decode()
    return None


def is_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file()


def _programs(folder: Path) -> list[str]:
    return [name for name in (*RUNNABLE, *HELPERS, *FORMER_NAMES.values()) if is_program(folder / name)]


def _known(programs: Collection[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The compilers among them, and the helpers."""
    names = frozenset((*programs, *(name for name, former in FORMER_NAMES.items() if former in programs)))
    return names.intersection(RUNNABLE), names.intersection(HELPERS)
