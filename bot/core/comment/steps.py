"""The part of a comment that says how to reproduce the failure, and what running that showed."""

from collections.abc import Collection
from dataclasses import replace

from bot.core.comment.markup import code, fence, listing, prose
from bot.core.comment.summary import place_of
from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation
from bot.core.invocation.languages import lacks_headers, needs_other_file
from bot.core.reproduce.gaps import Gaps
from bot.core.reproduce.shell import LONGEST_RUN_COMMAND, command_line, fits_in_comment, is_repeatable, script
from bot.core.reproducer import Contrast, Reproducer
from bot.core.runs import Build
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import Outcome
from bot.core.text.redaction import defuse

_LONGEST_COMMAND = 1200
_MOST_NAMES = 3
_MOST_TYPED_OPTIONS = 6
_PROJECT_ARGUMENTS = frozenset({"--crate-name", "lib.rs", "-include"})
_BUILT_FILES = (".pch", ".pcm")


def reproduce_section(reproduction: Reproduction, gaps: Gaps) -> str | None:
    reproducer = reproduction.reproducer
    has_failed = reproduction.status in (Status.CONFIRMED, Status.CRASHED)
    if not has_failed:
        if gaps.unread_explorer_link and any(map(lacks_headers, reproducer.files.values())):
            reproducer = replace(reproducer, files={}, missing_files=tuple(reproducer.files))
        if _cannot_fail_alone(reproducer) or _is_pointless(reproducer, gaps):
            return None
    heading = " · ".join(("**Reproduce**", *status_parts(reproduction)))
    safe = defused(reproducer)
    is_long = len(command_line(safe)) > (
        LONGEST_RUN_COMMAND if reproduction.status is Status.CONFIRMED else _LONGEST_COMMAND
    )
    # Arguments that are harmless one by one may together spell a phrase that GitHub acts on.
    if is_long or not is_repeatable(replace(reproducer if has_failed else safe, files={})):
        lines = (heading, f"The command is {'too long' if is_long else 'not safe'} to repeat here.")
        return "\n".join((*lines, *findings(reproduction))) if reproduction.run else None
    # All files or none: an altered copy may no longer fail.
    is_shown = fits_in_comment(safe.files, minimised=reproduction.is_minimised) and is_repeatable(safe)
    block = fence(script(safe if is_shown else replace(safe, files={})), "sh")
    return "\n".join((heading, block, *_notes_on_input(reproducer, is_shown, gaps), *findings(reproduction)))


def _cannot_fail_alone(reproducer: Reproducer) -> bool:
    """The command needs an editor's requests, or more of the reporter's project than one input."""
    stage, files = reproducer.stages[0], reproducer.files
    is_server = stage.tool == "clangd"
    is_in_project = not files and not _PROJECT_ARGUMENTS.isdisjoint(stage.arguments)
    lacks_built = "--extern" in stage.arguments or any(name.endswith(_BUILT_FILES) for name in reproducer.missing_files)
    return is_server or is_in_project or lacks_built or any(needs_other_file(text, files) for text in files.values())


def _is_pointless(reproducer: Reproducer, gaps: Gaps) -> bool:
    """With nothing in the thread to run it on, a command is worth showing only for the options that it tells of."""
    if not reproducer.missing_files or reproducer.files:
        return False
    arguments = [argument for stage in reproducer.stages for argument in stage.arguments]
    if all(argument.startswith("@") for argument in arguments):  # Its options are in a file that nobody attaches.
        return True
    if gaps.unread_files or gaps.unread_explorer_link:
        return False
    if reproducer.assembled:
        return True
    options = sum(argument.startswith("-") for argument in arguments)
    # Many options are a build system's, unless they are an optimiser's passes.
    is_build_step = options > _MOST_TYPED_OPTIONS and not reproducer.stages[-1].tool.endswith("opt")
    return not gaps.input and (not options or is_build_step)


def defused(reproducer: Reproducer) -> Reproducer:
    """With a command that is safe to show. Done before quoting, so that no replacement can move a quote."""
    stages = (
        Invocation(
            defuse(stage.tool),
            tuple(map(defuse, stage.arguments)),
            tuple((name, defuse(value)) for name, value in stage.environment),
        )
        for stage in reproducer.stages
    )
    return replace(reproducer, stages=tuple(stages))


def _notes_on_input(reproducer: Reproducer, is_shown: bool, gaps: Gaps) -> list[str]:
    if reproducer.test and f"{base_name(reproducer.test)}.txt" in gaps.unread_files:
        return [f"Save the attached test as {code(reproducer.test)}, and run it from the root of the checkout."]
    if reproducer.test:
        return ["Run it from the root of the checkout: the input is a test in the tree."]
    if reproducer.files and reproducer.assembled and gaps.unread_explorer_link:
        notes = _notes_on_input(reproducer, is_shown, replace(gaps, unread_explorer_link=False))
        return [*notes, "The Compiler Explorer link was not read, and may have more options."]
    if reproducer.files and not is_shown:
        return [f"Save the reporter's input as {_names(reproducer.files)} first."]
    if reproducer.missing_files and gaps.unread_explorer_link and not (gaps.unread_files or reproducer.files):
        return [
            f"Save the source at the Compiler Explorer link, which was not read, as {_names(reproducer.missing_files)}."
        ]
    if reproducer.missing_files and not gaps.input:
        return [f"It needs {_names(reproducer.missing_files)}, which the issue's text does not contain."]
    return []


def _names(names: Collection[str]) -> str:
    shown = [code(name) for name in list(names)[:_MOST_NAMES]]
    return listing(shown + ([f"{len(names) - len(shown)} more"] if len(names) > len(shown) else []))


def status_parts(reproduction: Reproduction) -> list[str]:
    origin = "put together from the report's wording" if reproduction.reproducer.assembled else ""
    return list(filter(None, (origin, _result(reproduction), _savings(reproduction), _versions(reproduction))))


def _result(reproduction: Reproduction) -> str:
    if not reproduction.run:
        return "not run"
    on, doubt = f"on {_version(reproduction.run.build.version)}", reproduction.doubt
    if reproduction.status is Status.CONFIRMED:
        return f"confirmed {on}"
    if reproduction.status is Status.CRASHED:
        return f"crashes {on}, but {doubt or 'nothing shows that it is this bug'}"
    if doubt:
        return f"inconclusive {on}: {prose(doubt)}"
    return f"fails differently {on}" if reproduction.different_failure else f"not reproduced {on}"


def _version(version: str) -> str:
    is_plain = version.replace(".", "").isdecimal() and version.count(".") < 3 and len(version) < 12
    return version if is_plain else code(version)


def _savings(reproduction: Reproduction) -> str:
    savings = reproduction.run.savings if reproduction.run and reproduction.is_minimised else None
    counts = {"passes": savings.passes, "lines": savings.lines} if savings else {}
    return ", ".join(f"{before} {unit} → {after}" for unit, (before, after) in counts.items() if after < before)


def _versions(reproduction: Reproduction) -> str:
    """Only a confirmed failure dates a bug."""
    outcomes = reproduction.outcomes
    if len(outcomes) < 2 or reproduction.status is Status.CRASHED or reproduction.doubt:
        return ""
    failing, passing = ([b for b in outcomes if outcomes[b] is outcome] for outcome in (Outcome.FAILS, Outcome.PASSES))
    fails, passes = _builds(failing, passing), _builds(passing, failing)
    if fails and passes:
        return f"fails on {fails}, not on {passes}"
    return f"fails on {fails}" if fails else passes and f"does not fail on {passes}"


def _builds(builds: list[Build], others: list[Build]) -> str:
    """Each by its release, or by as much more as tells it from the builds that went the other way."""

    def name(build: Build) -> str:
        if build.release and all(other.release != build.release for other in others):
            return str(build.release)
        is_twin = build.has_assertions and any(other.version == build.version for other in others)
        return _version(build.version) + " with assertions" * is_twin

    return listing(list(dict.fromkeys(map(name, builds))))


def findings(reproduction: Reproduction) -> list[str]:
    contrast, run, other = reproduction.reproducer.contrast, reproduction.run, reproduction.different_failure
    notes = [_contrast(contrast)] if contrast else []
    if other:
        place = place_of(replace(other, op=None) if other.op and other.op in (other.message or "") else other)
        notes.append(f"It failed with {code(other.message or other.kind.value)}{place} instead.")
    passed = [build for build, outcome in reproduction.outcomes.items() if outcome is Outcome.PASSES]
    passed = (passed if _versions(reproduction) else []) + (
        [run.build] if run and not (run.exit_code or run.doubt) else []
    )
    if not all(build.has_assertions for build in passed):
        notes.append("A pass on a build without assertions does not mean that it is fixed.")
    return notes


def _contrast(contrast: Contrast) -> str:
    fails, works = (
        listing([code(flag) for flag in flags[:_MOST_NAMES]]) for flags in (contrast.fails_with, contrast.works_with)
    )
    if fails and works:
        return f"The reporter says that it fails with {fails} and passes with {works}."
    return f"The reporter says that it passes {f'without {fails}' if fails else f'with {works}'}."
