"""What running a reproducer showed, in one line."""

from dataclasses import replace

from bot.core.comment.markup import code, listing, prose
from bot.core.comment.summary import place_of
from bot.core.failures.failure import Failure
from bot.core.runs import TRUNK, Build
from bot.core.runs.dating import by_release, follows
from bot.core.runs.findings import Finding
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import Outcome
from bot.core.runs.standing import PASSES_NEEDED, Standing

_LONGEST_VERSION = 11


def result(reproduction: Reproduction) -> str:
    if not reproduction.run:
        return "not run"
    on, doubt = f"on {build_name(reproduction.run.build)}", reproduction.doubt
    if reproduction.status is Status.CONFIRMED:
        return f"confirmed {on}"
    if reproduction.status is Status.CRASHED:
        return f"crashes {on}, but {doubt or 'nothing shows that it is this bug'}"
    if doubt:
        return f"inconclusive {on}: {prose(doubt)}"
    return f"fails differently {on}" if reproduction.different_failure else f"not reproduced {on}"


def lessons(reproduction: Reproduction) -> list[str]:
    """What the runs tell besides the result."""
    validity = f"{reproduction.validity} input" if reproduction.validity and reproduction.is_of_reported_input else ""
    return list(filter(None, (validity, *_releases(reproduction), _savings(reproduction))))


def is_informative(reproduction: Reproduction) -> bool:
    """Whether the runs leave a line when nobody has asked."""
    return reproduction.has_failed or reproduction.is_telling or bool(lessons(reproduction))


def finding_line(finding: Finding, standing: Standing | None) -> str:
    """Empty for a duplicate, which its match tells of."""
    if standing is None or finding is Finding.SAME:
        return ""
    build = standing.build
    if finding is Finding.GONE:
        blind = ", which has no assertions" * (not (build.has_assertions or build.runs_scripts))
        return f"**No longer fails:** {PASSES_NEEDED} of {PASSES_NEEDED} runs pass on {build_name(build)}{blind}."
    if finding is Finding.BACK:
        return f"**Fails on {build_name(build)},** although this issue was closed."
    return f"**Still fails** on {build_name(build)}."


def other_failure(failure: Failure) -> str:
    place = place_of(replace(failure, op=None) if failure.op and failure.op in (failure.message or "") else failure)
    return f"It failed with {code(failure.message or failure.kind.value)}{place} instead."


def build_name(build: Build) -> str:
    version = build.version
    is_plain = version.replace(".", "").isdecimal() and version.count(".") < 3 and len(version) <= _LONGEST_VERSION
    name = version if is_plain or version == TRUNK else code(version)
    if build.revision:
        name = f"the build of {code(build.revision)}" if not build.order else f"{name} ({code(build.revision)})"
    project = "" if build.project == "llvm" else f"{prose(build.project)} "
    return project + name + " with assertions" * build.has_assertions + " at Compiler Explorer" * build.is_remote


def _savings(reproduction: Reproduction) -> str:
    savings = reproduction.run.savings if reproduction.run and reproduction.is_minimised else None
    counts = {"passes": savings.passes, "lines": savings.lines} if savings else {}
    return ", ".join(f"{before} {unit} → {after}" for unit, (before, after) in counts.items() if after < before)


def _releases(reproduction: Reproduction) -> list[str]:
    releases, dating, run = by_release(reproduction.outcomes), reproduction.dating, reproduction.run
    failing = [release for release, outcome in releases.items() if outcome is Outcome.FAILS]
    if not (reproduction.status is Status.CONFIRMED and run and failing):
        return []
    order = list(releases)
    later = [release for release in order[order.index(failing[-1]) :] if releases[release] is Outcome.PASSES]
    if dating.since:
        start = f"since {dating.since} ({dating.last_good} passes)"
    else:
        start = f"fails on {_ranges(failing)}" if failing != [run.build.series] else ""
    if dating.fixed_in:
        # The releases between may not have been run.
        word = "by" if run.build.runs_scripts and not follows(dating.fixed_in, failing[-1]) else "in"
        instead = f", which raises {code(reproduction.raised)}" if reproduction.raised else ""
        return [start, f"fixed {word} {dating.fixed_in}{instead}"]
    if later:
        is_blind = not any(b.has_assertions or b.runs_scripts for b in reproduction.outcomes if b.series in later)
        return [start, f"not on {_ranges(later)}" + " (no assertions)" * is_blind]
    is_news = dating.since and failing[-1] not in (run.build.series, dating.since)
    return [start, f"still fails on {failing[-1]}" if is_news else ""]


def _ranges(releases: list[str]) -> str:
    """`16 and 18 to 21`. A range holds only releases that were run."""
    ranges: list[list[str]] = []
    for release in releases:
        if ranges and release != TRUNK and follows(release, ranges[-1][-1]):
            ranges[-1].append(release)
        else:
            ranges.append([release])
    return listing([name for each in ranges for name in (each if len(each) < 3 else [f"{each[0]} to {each[-1]}"])])
