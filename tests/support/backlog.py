"""A tracker with old crash reports, and real releases to run them on again."""

from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot import app
from bot.execution import Verifier
from bot.sandbox import find_toolchains, own_build
from bot.services import runs
from bot.services.backlog.recheck import ask_for_rechecks
from bot.services.tasks import JobKind
from bot.store import jobs
from tests.support import needs
from tests.support.crashes import EXTERNAL_FUNCTION, FOREIGN_INTRINSIC, toolchain_19, working_sandbox
from tests.support.reports import LLVM_LABELS

RELEASE_22 = Path("/usr/lib/llvm-22/bin")
OTHER_LOCK = (
    "declare void @llvm.aarch64.clrex()\ndefine void @drop() {\n  call void @llvm.aarch64.clrex()\n  ret void\n}\n"
)
OTHER_INTRINSIC = OTHER_LOCK.replace("aarch64.clrex", "arm.clrex")
_EXAMINED = {}


def report(crash, text=None, output=None):
    command = f"$ {crash.tool} {crash.name} {crash.flag}"
    return f"Version 19.1.7\n\n```\n{text or crash.text}```\n\n```\n{command}\n{output or crash.output}\n```"


def releases(*numbers):
    debian = [chain for chain in find_toolchains() if chain.folder == RELEASE_22 and "mlir-opt" in chain.tools]
    known = {
        19: toolchain_19,
        21: lambda: own_build(needs.release("llvm@21")),
        22: lambda: needs.require(debian, "mlir-22-tools and llvm-22")[0],
    }
    return Verifier(working_sandbox(), [known[number]() for number in numbers])


async def recheck_on(bot, *verifiers):
    """As running workers do when they gain a build."""
    for verifier in verifiers:
        await runs.announce_builds(bot.database, verifier)
    while True:
        await bot.database.write(ask_for_rechecks)
        await planner(bot).run_until_idle()
        if not queued_rechecks(bot):
            break
        for verifier in verifiers:
            await app.create_worker(bot.context, verifier, verify_only=True).run_until_idle()
    await bot.settle()


def planner(bot):
    return app.create_worker(bot.context, verify_only=True)


def queued_rechecks(bot):
    return list(bot.read(jobs.states, [f"{JobKind.RECHECK} 1 {number}" for number in range(1, 20)]))


@pytest.fixture
async def old(bot, github):
    """Reports from two years before the App was installed."""
    repo = github.add_repository("acme/llvm-project", labels=LLVM_LABELS, install=False)
    filed = SimpleNamespace(
        repo=repo,
        fixed=repo.open_issue("Dead values and a declaration", report(EXTERNAL_FUNCTION)),
        lock=repo.open_issue("Cannot select clrex", report(FOREIGN_INTRINSIC)),
        twin=repo.open_issue("My kernel does not build", report(FOREIGN_INTRINSIC, OTHER_LOCK)),
        closed=repo.open_issue(
            "Arm's clrex",
            report(FOREIGN_INTRINSIC, OTHER_INTRINSIC, FOREIGN_INTRINSIC.output.replace("aarch64", "arm")),
        ),
        also_fixed=repo.open_issue("Another declaration", report(EXTERNAL_FUNCTION, "func.func private @f(f32)\n")),
        wish=repo.open_issue("A wish", "Please add a flag."),
    )
    filed.closed.close()
    filed.closed.closed_at = filed.closed.closed_at.replace(year=2025, month=1, day=20)
    for issue in repo.issues.values():
        issue.created_at = issue.updated_at = filed.closed.closed_at - timedelta(days=30)
    repo.install()
    await bot.settle()
    github.log.clear()
    return filed


@pytest.fixture
async def rechecked(bot, old):
    """The compilers are run for the first test only."""
    old.verifier = verifier = releases(19, 21, 22)
    examine = verifier.examine

    def examine_once(session, reported, candidates, known, **options):
        key = candidates[0].digest, len(known)
        _EXAMINED[key] = _EXAMINED.get(key) or examine(session, reported, candidates, known, **options)
        return _EXAMINED[key]

    verifier.examine = examine_once
    await recheck_on(bot, verifier)
    return old
