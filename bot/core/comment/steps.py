"""The part of a comment that says how to reproduce the failure, and what running that showed."""

from collections.abc import Collection
from dataclasses import replace

from bot.core.comment.markup import code, defuse, fence, listing, prose, without_slash_commands
from bot.core.invocation.languages import lacks_headers, needs_other_file
from bot.core.invocation.tools import base_name
from bot.core.reproduce import command_line, script
from bot.core.reproduce.gaps import Gaps
from bot.core.reproducer import Contrast, Invocation, Outcome, Reproducer, Run, Status

_SHORT_INPUT_LINES = 25
_SHORT_INPUT_SIZE = 1500
_LARGEST_MINIMISED_INPUT = 8000
_LONGEST_COMMAND = 1200
_MOST_NAMES = 3
_MOST_TYPED_OPTIONS = 6
_PROJECT_ARGUMENTS = frozenset({"--crate-name", "lib.rs", "-include"})
_BUILT_FILES = (".pch", ".pcm")


def reproduce_section(reproducer: Reproducer, gaps: Gaps) -> str | None:
    if not (reproducer.run and reproducer.run.status is Status.CONFIRMED):
        if gaps.unread_explorer_link and any(map(lacks_headers, reproducer.files.values())):
            reproducer = replace(reproducer, files={}, missing_files=tuple(reproducer.files))
        if _cannot_fail_alone(reproducer) or _is_pointless(reproducer, gaps):
            return None
    heading = " · ".join(("**Reproduce**", *status_parts(reproducer)))
    safe = replace(reproducer, stages=tuple(map(_defused, reproducer.stages)), files={})
    command = command_line(safe)
    # Arguments that are harmless one by one may together spell a phrase that GitHub acts on.
    if (is_long := len(command) > _LONGEST_COMMAND) or defuse(command) != command:
        cause = "too long" if is_long else "not safe"
        lines = (heading, f"The command is {cause} to repeat here.", *findings(reproducer))
        return "\n".join(lines) if reproducer.run else None
    files = _files_to_show(reproducer)
    block = fence(script(replace(safe, files=files)), "sh")
    return "\n".join((heading, block, *_notes_on_input(reproducer, bool(files), gaps), *findings(reproducer)))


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


def _defused(stage: Invocation) -> Invocation:
    """Before quoting, so that no replacement can move a quote."""
    environment = tuple((name, defuse(value)) for name, value in stage.environment)
    return Invocation(defuse(stage.tool), tuple(map(defuse, stage.arguments)), environment)


def _is_minimised(reproducer: Reproducer) -> bool:
    return bool(reproducer.run and reproducer.run.status is Status.CONFIRMED and reproducer.run.lines)


def _files_to_show(reproducer: Reproducer) -> dict[str, str]:
    """All or none. A long input is already in the thread, unless the bot made it."""
    texts = reproducer.files.values()
    size = sum(map(len, texts)) + sum(map(len, reproducer.files))
    is_minimised = _is_minimised(reproducer)
    if size > (_LARGEST_MINIMISED_INPUT if is_minimised else _SHORT_INPUT_SIZE):
        return {}
    if not is_minimised and sum(text.count("\n") for text in texts) > _SHORT_INPUT_LINES:
        return {}
    safe = {defuse(name): without_slash_commands(defuse(text)) for name, text in reproducer.files.items()}
    # An altered copy may no longer fail.
    return safe if is_minimised or safe == reproducer.files else {}


def _notes_on_input(reproducer: Reproducer, is_shown: bool, gaps: Gaps) -> list[str]:
    if reproducer.test and f"{base_name(reproducer.test)}.txt" in gaps.unread_files:
        return [f"Save the attached test as {code(reproducer.test)}, and run it from the root of the checkout."]
    if reproducer.test:
        return ["Run it from the root of the checkout: the input is a test in the tree."]
    if reproducer.files and reproducer.assembled and gaps.unread_explorer_link:
        notes = _notes_on_input(reproducer, is_shown, replace(gaps, unread_explorer_link=False))
        return [*notes, "The Compiler Explorer link was not read, and may have more options."]
    if reproducer.files and not is_shown:
        if _is_minimised(reproducer):
            return [
                f"Even minimised, the input is too long to show: save the reporter's as {_names(reproducer.files)}."
            ]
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


def status_parts(reproducer: Reproducer) -> list[str]:
    run = reproducer.run
    origin = ["put together from the report's wording"] if reproducer.assembled else []
    if not run or run.status is Status.NOT_RUN:
        return [*origin, "not run"]
    return list(filter(None, (*origin, _result(run), _savings(run), _versions(run))))


def _result(run: Run) -> str:
    version = _version(run.version)
    if run.status is Status.CONFIRMED:
        return f"confirmed on {version}"
    if run.unknown_because:
        return f"inconclusive on {version}: {prose(run.unknown_because)}"
    return f"fails differently on {version}" if run.different_failure else f"not reproduced on {version}"


def _version(version: str) -> str:
    return (
        version
        if version.replace(".", "").isdecimal() and version.count(".") < 3 and len(version) < 12
        else code(version)
    )


def _savings(run: Run) -> str:
    counts = (("passes", run.passes), ("lines", run.lines))
    return ", ".join(f"{pair[0]} {unit} → {pair[1]}" for unit, pair in counts if pair and pair[1] < pair[0])


def _versions(run: Run) -> str:
    if len(run.versions) < 2:
        return ""
    ordered = sorted(run.versions, key=lambda version: (len(version), version))
    fails, passes = (
        listing([_version(version) for version in ordered if run.versions[version] is outcome])
        for outcome in (Outcome.FAILS, Outcome.PASSES)
    )
    if fails and passes:
        return f"fails on {fails}, not on {passes}"
    return f"fails on {fails}" if fails else passes and f"does not fail on {passes}"


def findings(reproducer: Reproducer) -> list[str]:
    notes = [_contrast(reproducer.contrast)] if reproducer.contrast else []
    run = reproducer.run
    if not run or run.status is Status.NOT_RUN:
        return notes
    if run.different_failure:
        notes.append(f"It failed with {code(run.different_failure)} instead.")
    passed_here = run.status is Status.NOT_REPRODUCED and not (run.different_failure or run.unknown_because)
    if (passed_here or Outcome.PASSES in run.versions.values()) and not run.has_assertions:
        notes.append("A pass on a build without assertions does not mean that it is fixed.")
    return notes


def _contrast(contrast: Contrast) -> str:
    fails, works = (
        listing([code(flag) for flag in flags[:_MOST_NAMES]]) for flags in (contrast.fails_with, contrast.works_with)
    )
    if fails and works:
        return f"The reporter says that it fails with {fails} and passes with {works}."
    return f"The reporter says that it passes {f'without {fails}' if fails else f'with {works}'}."
