"""The part of a comment that says how to reproduce the failure, and what running that showed."""

from collections.abc import Collection
from dataclasses import replace
from urllib.parse import unquote

from bot.core.comment import runs
from bot.core.comment.bisection import blame_line
from bot.core.comment.markup import code, fence, listing
from bot.core.explorer import trunk_link
from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation
from bot.core.invocation.languages import lacks_headers, needs_other_file
from bot.core.reproduce.gaps import Gaps
from bot.core.reproduce.shell import LONGEST_RUN_COMMAND, command_line, fits_in_comment, is_repeatable, script
from bot.core.reproduce.whereabouts import Whence, Whereabouts
from bot.core.reproducer import Contrast, Reproducer
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.text.redaction import defuse

NOT_READ = " (not read)"
_LONGEST_COMMAND = 1200
_MOST_NAMES = 3
_MOST_TYPED_OPTIONS = 6
_PROJECT_ARGUMENTS = frozenset({"--crate-name", "lib.rs", "-include"})
_BUILT_FILES = (".pch", ".pcm")


def reproduce_section(reproduction: Reproduction, gaps: Gaps, *, asked: bool, is_public: bool) -> str | None:
    """Unless somebody asked, a run that taught nothing is not mentioned."""
    reproducer, has_failed = reproduction.reproducer, reproduction.has_failed
    if not has_failed:
        if gaps.unread_explorer_link and any(map(lacks_headers, reproducer.files.values())):
            reproducer = replace(reproducer, files={}, missing_files=tuple(reproducer.files))
        is_unfounded = reproducer.guessed and not (asked and reproduction.run)
        if is_unfounded or _cannot_fail_alone(reproducer) or _is_pointless(reproducer, gaps):
            return None
    heading, notes = _heading(reproduction, asked), findings(reproduction, in_full=asked)
    notes += filter(None, [blame_line(reproduction.blame)] if reproduction.blame else [])
    if link := trunk_link(reproducer) if is_public else None:
        heading += f" · [open on trunk with assertions]({link})"
    safe = defused(reproducer)
    is_long = len(command_line(safe)) > (
        LONGEST_RUN_COMMAND if reproduction.status is Status.CONFIRMED else _LONGEST_COMMAND
    )
    # Arguments that are harmless one by one may together spell a phrase that GitHub acts on.
    if is_long or not is_repeatable(replace(reproducer if has_failed else safe, files={})):
        lines = (heading, f"The command is {'too long' if is_long else 'not safe'} to repeat here.")
        return "\n".join((*lines, *notes)) if has_failed or (asked and reproduction.run) else None
    # All files or none: an altered copy may no longer fail.
    is_shown = fits_in_comment(safe.files, minimised=reproduction.is_minimised or safe.mended) and is_repeatable(safe)
    notes = [*_notes_on_input(reproducer, is_shown, gaps), *notes]
    if not (is_shown or notes or link or asked or reproduction.run) and _is_obvious(reproducer):
        return None
    return "\n".join((heading, fence(script(safe if is_shown else replace(safe, files={})), "sh"), *notes))


def _is_obvious(reproducer: Reproducer) -> bool:
    """`python repro.py`: one program, given the reporter's input and nothing else."""
    first, *later = reproducer.stages
    return not (later or reproducer.steps or first.environment) and set(first.arguments) <= set(reproducer.files)


def _heading(reproduction: Reproduction, asked: bool) -> str:
    parts = status_parts(reproduction, in_full=asked)
    if not reproduction.has_failed:
        return " · ".join(("**Reproduce**", *parts))
    verb, _, rest = " · ".join(parts).partition(" ")
    return f"**{verb.capitalize()}** {rest}"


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
    if gaps.unread_files or gaps.unread_explorer_link or gaps.whereabouts:
        return False
    if reproducer.assembled:
        return True
    options = sum(argument.startswith("-") for argument in arguments)
    # Many options are a build system's, unless they are an optimiser's passes.
    is_build_step = options > _MOST_TYPED_OPTIONS and not reproducer.stages[-1].tool.endswith("opt")
    return not gaps.input and (not options or is_build_step)


def defused(reproducer: Reproducer) -> Reproducer:
    """With a command that is safe to show. Done before quoting, so that no replacement can move a quote."""

    def safe(command: Invocation) -> Invocation:
        environment = tuple((name, defuse(value)) for name, value in command.environment)
        return Invocation(defuse(command.tool), tuple(map(defuse, command.arguments)), environment)

    return replace(reproducer, stages=tuple(map(safe, reproducer.stages)), steps=tuple(map(safe, reproducer.steps)))


def _notes_on_input(reproducer: Reproducer, is_shown: bool, gaps: Gaps) -> list[str]:
    if reproducer.test and f"{base_name(reproducer.test)}.txt" in gaps.unread_files:
        return [f"Save the attached test as {code(reproducer.test)}, and run it from the root of the checkout."]
    if reproducer.test:
        return ["Run it from the root of the checkout: the input is a test in the tree."]
    if reproducer.binaries:
        notes = _notes_on_input(replace(reproducer, binaries={}), is_shown, gaps)
        return [f"Save the attached {_names(reproducer.binaries)} first.", *notes]
    if reproducer.files and reproducer.assembled and gaps.unread_explorer_link:
        notes = _notes_on_input(reproducer, is_shown, replace(gaps, unread_explorer_link=False))
        return [*notes, "The Compiler Explorer link was not read, and may have more options."]
    if reproducer.files and not is_shown:
        # Of a single file, the command already says what to call it.
        saving = [f"Save the reporter's inputs as {_names(reproducer.files)} first."] * (len(reproducer.files) > 1)
        return [*saving, *_notes_on_input(reproducer, True, gaps)]
    pointers = [_pointer(each, gaps) for each in gaps.whereabouts if each.name in reproducer.missing_files]
    if pointers:
        rest = replace(reproducer, missing_files=tuple(gaps.not_located(reproducer.missing_files)))
        return [*pointers[:_MOST_NAMES], *_notes_on_input(rest, is_shown, gaps)]
    if reproducer.missing_files and gaps.unread_explorer_link and not (gaps.unread_files or reproducer.files):
        return [
            f"Save the source at the Compiler Explorer link, which was not read, as {_names(reproducer.missing_files)}."
        ]
    if reproducer.missing_files and not gaps.input:
        return [f"It needs {_names(reproducer.missing_files)}, which the issue's text does not contain."]
    return []


def _pointer(found: Whereabouts, gaps: Gaps) -> str:
    name, where = code(found.name), code(found.where)
    unread = NOT_READ if found.where in map(unquote, gaps.unread_files) else ""
    match found.whence:
        case Whence.ATTACHED:
            return f"{name}{unread} is attached." if name == where else f"{name} is attached, as {where}{unread}."
        case Whence.MAYBE_ATTACHED:
            return f"For {name}, see the attached {where}{unread}."
        case Whence.LINKED:
            return f"The thread links to {name}."
        case Whence.GENERATED:
            return (
                f"{name} is made by {f'{where}, as the thread shows' if found.where else 'the script in the thread'}."
            )
        case Whence.PUBLIC:
            return f"Look for {name} in {found.where}."
        case Whence.IN_TREE:
            return f"{name} is in the source tree, at {where}."


def _names(names: Collection[str]) -> str:
    shown = [code(name) for name in list(names)[:_MOST_NAMES]]
    return listing(shown + ([f"{len(names) - len(shown)} more"] if len(names) > len(shown) else []))


def status_parts(reproduction: Reproduction, *, in_full: bool = True) -> list[str]:
    reproducer, run = reproduction.reproducer, reproduction.run
    parts = ["put together from the report's wording"] if reproducer.assembled else []
    is_of_another = run and not reproduction.has_failed and run.candidate not in (reproducer.digest, "")
    if is_of_another:
        return [*parts, "not run"]
    is_worth_saying = in_full or reproduction.has_failed or reproduction.is_telling or not run
    return [*parts, *([runs.result(reproduction)] if is_worth_saying else []), *runs.lessons(reproduction)]


def findings(reproduction: Reproduction, *, in_full: bool = True) -> list[str]:
    contrast, other = reproduction.reproducer.contrast, reproduction.different_failure
    mended = ["The script was mended where pasting had damaged it."] * reproduction.reproducer.mended
    return [
        *mended,
        *([_contrast(contrast)] if contrast else []),
        *([runs.other_failure(other)] if other and in_full else []),
    ]


def _contrast(contrast: Contrast) -> str:
    fails, works = (
        listing([code(flag) for flag in flags[:_MOST_NAMES]]) for flags in (contrast.fails_with, contrast.works_with)
    )
    if fails and works:
        return f"The reporter says that it fails with {fails} and passes with {works}."
    return f"The reporter says that it passes {f'without {fails}' if fails else f'with {works}'}."
