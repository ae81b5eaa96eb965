"""Installing releases: first choosing what each consists of, then putting them together one by one."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rattler import RepoDataRecord

from bot.core.errors import UserError
from bot.install.conda import Conda
from bot.install.folder import Folder
from bot.install.packages import Package, Spec
from bot.install.wheels import Wheels
from bot.sandbox import Process, ResourceLimits, Unconfined
from bot.sandbox.identities import read_identity
from bot.sandbox.toolchains import Identity, Record, is_program

PROBE_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Solution:
    name: str
    package: Package
    version: str
    conda: list[RepoDataRecord]


class Installer:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._conda = Conda(folder.scratch)
        self._wheels = Wheels(folder.scratch)

    def plan(self, spec: Spec) -> Solution:
        package = spec.package
        if package.wheel:
            version, conda = self._wheels.choose(spec), self._conda.python(package.python) if package.python else []
        else:
            version, conda = self._conda.choose(spec)
        return Solution(str(spec.narrowed(version)), package, version, conda)

    def install(self, plan: Solution, later: Sequence[Solution], advance: Callable[[float], None]) -> None:
        """Downloads are kept only for the `later` plans, whose releases then share those files."""
        package, draft = plan.package, self._folder.draft(plan.name)
        if plan.conda:
            self._conda.install(plan.conda, draft, self._folder.path / plan.name, advance)
            self._conda.keep_only(record for other in later for record in other.conda)
        if package.wheel:
            self._wheels.install(package, plan.version, draft)
        _arrange(package, draft)
        programs = sorted(path.name for path in (draft / "bin").iterdir() if is_program(path))
        record = Record(package_version=plan.version, identity=_probe(plan, draft / "bin"), programs=programs)
        self._folder.publish(draft, record)


def megabytes_needed(plans: Sequence[Solution]) -> int:
    """With room for one release as it is before pruning."""
    sizes = [plan.package.megabytes for plan in plans]
    return sum(sizes) + max(sizes)


def _arrange(package: Package, draft: Path) -> None:
    for path in [path for pattern in package.prune for path in draft.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    programs = draft / "bin"
    programs.mkdir(exist_ok=True)
    for name, target in package.links.items():
        if (draft / target).exists() and not (programs / name).exists():
            (programs / name).symlink_to(Path("..", target))
    for name, text in package.scripts.items():
        (programs / name).write_text(text, encoding="utf-8")
        (programs / name).chmod(0o755)


def _probe(plan: Solution, programs: Path) -> Identity:
    """Outside the sandbox, which an image's build lacks. No report is involved."""
    package = plan.package
    for program, *arguments in package.probe:
        if is_program(programs / program):
            result = Unconfined().run(
                Process([str(programs / program), *arguments], limits=ResourceLimits(PROBE_SECONDS))
            )
            if not result.succeeded:
                raise UserError(f"{plan.name} does not start on this machine: {result.output.strip()}")
            said = read_identity(result.stdout.decode(errors="replace"))
            return replace(said, project=package.project, version=said.version if package.own_version else plan.version)
    raise UserError(f"{plan.name} has no {package.probe[0][0]}.")
