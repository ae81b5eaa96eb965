"""Telling whether an input is valid, apart from the failure that it causes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.invocation.case import Case, Command
from bot.core.reduce.tools import Language, family_of
from bot.execution.builds import InstalledBuild
from bot.execution.trials import Trials

SOURCE_ERROR = re.compile(r":\d++:\d++: (?:fatal )?error: ([^\n]*+)")
QUOTED = re.compile(r"'\w[^']*+'")


def source_errors(output: str) -> set[str]:
    """Clang's errors, without the names in them."""
    return {QUOTED.sub("", message) for message in SOURCE_ERROR.findall(output)}


@dataclass(frozen=True, slots=True)
class ValidityCheck:
    """A build that accepts the original input, and so must accept every candidate."""

    build: InstalledBuild

    def check(self, case: Case) -> Case:
        return case.running(reader(self.build, case.first))


def reader(build: InstalledBuild, command: Command) -> Command:
    """The command that only reads and verifies what `command` reads. For MLIR, it also prints it."""
    family, tool = command.family, command.tool
    if family.language is Language.MLIR and not tool.endswith("-opt"):
        # A translator or a driver cannot do nothing, but the `-opt` tool of its project can.
        project = tool.partition("-")[0]
        siblings = (name for name in sorted(build.toolchain.tools) if family_of(name) is family)
        tool = next((name for name in siblings if name.startswith(project) and name.endswith("-opt")), tool)
    return Command(tool, command.named(*family.parsing)).adding(*family.check)


def find_witness(trials: Trials, case: Case, builds: Sequence[InstalledBuild]) -> ValidityCheck | None:
    """LLVM's tools need none: they verify their input before anything else."""
    witnesses = map(ValidityCheck, () if case.first.family.language is Language.LLVM else builds)
    return next((witness for witness in witnesses if trials.run(witness.build, witness.check(case)).succeeded), None)
