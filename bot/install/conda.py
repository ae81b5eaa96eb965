"""Choosing and installing packages of conda-forge."""

import asyncio
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

import rattler
from rattler import RepoDataRecord
from rattler.exceptions import GatewayError, InstallerError, InvalidChannelError, IoError, SolverError

from bot.core.errors import UserError
from bot.core.runs import order_of
from bot.install.packages import Package, Spec

CHANNEL = "conda-forge"
MIRROR_VARIABLE = "CONDA_CHANNEL_ALIAS"  # As conda itself names it.


class Conda:
    def __init__(self, cache: Path) -> None:
        self._packages = cache / "packages"
        self._gateway = rattler.Gateway(cache_dir=cache / "repodata")
        mirror = os.environ.get(MIRROR_VARIABLE)
        if mirror and not mirror.startswith(("http://", "https://", "file://")):
            raise UserError(f"{MIRROR_VARIABLE} must start with http://, https:// or file://.")
        self._channel = f"{mirror.rstrip('/')}/{CHANNEL}" if mirror else CHANNEL
        self._platform = rattler.Subdir.current()

    def choose(self, spec: Spec) -> tuple[str, list[RepoDataRecord]]:
        """The version of that release which has the most of its packages, and all that those need."""
        package, offered = spec.package, self._versions(spec.package)
        matching = [version for version in offered if spec.matches(version)]
        if not matching:
            releases = ", ".join(dict.fromkeys(".".join(Spec(package).narrowed(each).release) for each in offered))
            raise UserError(f"{CHANNEL} has no {spec} for {self._platform}. It has {releases or 'no release'}.")
        newest = spec.narrowed(matching[-1])
        choices = {
            version: self._most(package, version, offered[version]) for version in filter(newest.matches, matching)
        }
        version = max(reversed(choices), key=lambda each: (package.conda[0] in choices[each][0], len(choices[each][0])))
        names, records = choices[version]
        if not names:
            raise UserError(f"No package of {spec} on {CHANNEL} can be installed on this machine.")
        return version, _needed(names, records, package.without)

    def python(self, version: str) -> list[RepoDataRecord]:
        if records := self._solve([f"python {version}.*"]):
            return records
        raise UserError(f"{CHANNEL} has no Python {version} that can be installed on this machine.")

    def install(
        self, records: list[RepoDataRecord], folder: Path, home: Path, advance: Callable[[float], None]
    ) -> None:
        """Into `folder`, to run once that is moved to `home`. `advance` is told each share that is done."""
        installing = rattler.install(
            records,
            folder,
            cache_dir=self._packages,
            alternative_target_prefix=home,
            execute_link_scripts=False,
            show_progress=False,
            reporter=_Reporter(records, advance),  # type: ignore[abstract]  # The other methods do nothing.
        )
        try:
            asyncio.run(installing)
        except (InstallerError, IoError) as error:
            raise UserError(f"Cannot install {home.name}: {error}") from error

    def keep_only(self, records: Iterable[RepoDataRecord]) -> None:
        """Free the disk of the other downloads."""
        wanted = {f"{record.name.normalized}-{record.version}-{record.build}" for record in records}
        for unpacked in self._packages.glob("*/"):
            if unpacked.name not in wanted:
                shutil.rmtree(unpacked, ignore_errors=True)

    def _versions(self, package: Package) -> dict[str, list[str]]:
        """Oldest first, each with the packages that it has."""
        query = self._gateway.query([self._channel], [self._platform, "noarch"], package.conda, recursive=False)
        try:
            found = asyncio.run(query)
        except (GatewayError, InvalidChannelError) as error:
            raise _unreachable(error) from error
        names = defaultdict(set)
        for records in found:
            for record in records:
                names[str(record.version)].add(record.name.normalized)
        return {each: [name for name in package.conda if name in names[each]] for each in sorted(names, key=order_of)}

    def _most(self, package: Package, version: str, names: Sequence[str]) -> tuple[list[str], list[RepoDataRecord]]:
        """Those of `names` that can be installed together, and their solution."""
        limits = (held for last, held in package.constraints.items() if order_of(version)[0] <= int(last))
        constraints = [text.format(platform=self._platform) for text in next(limits, ())]
        taken, records = list[str](), list[RepoDataRecord]()
        for name in names:
            if solved := self._solve([f"{each} =={version}" for each in (*taken, name)], constraints):
                taken, records = [*taken, name], solved
        return taken, records

    def _solve(self, specs: Sequence[str], constraints: Sequence[str] = ()) -> list[RepoDataRecord]:
        machine = rattler.VirtualPackage.detect()
        solving = rattler.solve(
            [self._channel], specs, gateway=self._gateway, virtual_packages=machine, constraints=constraints
        )
        try:
            return asyncio.run(solving)
        except SolverError:
            return []
        except GatewayError as error:
            raise _unreachable(error) from error


class _Reporter(rattler.InstallerReporter):
    def __init__(self, records: Sequence[RepoDataRecord], advance: Callable[[float], None]) -> None:
        self._sizes = {record.name.normalized: record.size or 1 for record in records}
        self._advance = advance

    def on_link_start(self, operation: int, package_name: str) -> int:
        self._advance(self._sizes.get(package_name, 0) / sum(self._sizes.values()))
        return operation


def _needed(names: Sequence[str], records: Sequence[RepoDataRecord], without: Collection[str]) -> list[RepoDataRecord]:
    """What `names` depend on, other than through a package in `without`."""
    unreached = {record.name.normalized: record for record in records if record.name.normalized not in without}
    needed = [unreached.pop(name) for name in names]
    for record in needed:
        wanted = (rattler.MatchSpec(text).name.normalized for text in record.depends)
        needed += [unreached.pop(name) for name in wanted if name in unreached]
    return needed


def _unreachable(error: Exception) -> UserError:
    return UserError(f"Cannot read {CHANNEL}: {error}\nCheck the network, or name a mirror in {MIRROR_VARIABLE}.")
