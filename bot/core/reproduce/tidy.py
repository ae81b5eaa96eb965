"""Taking the reporter's machine out of a command."""

import re
from dataclasses import replace

from bot.core.failures.failure import Failure, Kind
from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation, flags
from bot.core.invocation.flags import is_flag
from bot.core.invocation.options import EXPLORER_INPUT, Option, is_input
from bot.core.invocation.tools import tool_for

SYSTEM_HEADER = re.compile(r"#[ \t]*+include[ \t]*+<")
_EXPLORER_FOLDER = re.compile(r"/opt/compiler-explorer/|/app/(?:example|output)\.")
_WINDOWS_FOLDERS = r"""(?<![A-Za-z])[A-Za-z]:[/\\](?:[^/\\=,"':]*+[/\\])*+"""  # They can have spaces.
_OTHER_FOLDERS = r"""(?<![^\s=,:"'{(@])(?:~|\.\.|%[tTS]|\$\{?\w{1,60}\}?)?[/\\](?:[^\s/\\=,"'})]*+[/\\])*+"""
_FOLDERS = re.compile(f"{_WINDOWS_FOLDERS}|{_OTHER_FOLDERS}")
_IN_PRINTER = re.compile(r"[pP]rint|[dD]ump|AsmState|AliasInitializer|AsmWriter")
_IN_DEBUG_INFO = re.compile(r"Dwarf|DWARF|Debug(?:Info|Loc|Value|Handler)|debuginfo|DIBuilder|CodeView|Dbg|\bDI[A-Z]")
_IN_WARNINGS = re.compile(r"Warning|Diagnose[A-Z]|ThreadSafety|Uninitialized|UnsafeBuffer")
_LEVELS = re.compile(r"^(-O[0-3sz])(?:/-?O?[0-3sz])++$")  # `-O1/O2/O3` means any of them.
_IDENTIFIER = re.compile(r"\w++")
_SAMPLE_SIZE = 100_000
_FRONTEND_FLAGS = frozenset({"-cc1", "-fc1"})
_WRITTEN_BY_DRIVER = frozenset({"-main-file-name", "-resource-dir", "-mrelocation-model"})
_NOT_FILES = ("-", "/dev/null", "")
_LONGEST_READABLE_LINE = 16  # Options.
_MOST_FEATURES = 12


def tidy(stage: Invocation, failure: Failure | None) -> Invocation:
    """Drop the flags that do not bear on the failure. Inputs keep their paths, for the caller to name."""
    options = stage.options
    unwanted = [flags.LOCAL]
    if _ran_on_explorer(stage):
        unwanted += [flags.EXPLORER] if _is_in(failure, _IN_DEBUG_INFO) else [flags.EXPLORER, flags.EXPLORER_DEBUG_INFO]
    if failure and not _may_be_in_printer(failure):
        unwanted.append(flags.PRINTING)
    if is_driver_made(stage):
        unwanted.append(flags.FRONTEND_DEFAULTS)
        options = [each for each in options if (each.flag, each.value) not in flags.FRONTEND_DEFAULT_VALUES]
        options = _without_implied_features(options)
    options = without_flags(options, unwanted)
    arguments = (word for option in _without_repeats(options) if _is_wanted(option) for word in _localize(option))
    environment = tuple((name, _without_folders(value)) for name, value in stage.environment)
    return replace(stage, arguments=tuple(arguments), environment=environment)


def shorten(stage: Invocation, failure: Failure | None, source: str) -> Invocation:
    """Take a build system's warnings, and the macros that the source does not use, off a line too long to read."""
    options = stage.options
    if len(options) <= _LONGEST_READABLE_LINE:
        return stage
    if not _is_in(failure, _IN_WARNINGS):
        options = without_flags(options, [flags.WARNINGS])
    used = set(_IDENTIFIER.findall(source, 0, _SAMPLE_SIZE))
    kept = (each for each in options if not (macro := flags.MACRO.match("".join(each.words))) or macro[1] in used)
    return stage.keeping(kept)


def with_debug_info(stage: Invocation, failure: Failure) -> Invocation:
    """Add the `-g` that a failure in debug information needs, and that reporters take for granted."""
    is_needed = _is_in(failure, _IN_DEBUG_INFO) or (failure.message or "").startswith("debuginfo")
    is_missing = not any(word.startswith("-g") or "debug" in word for word in stage.arguments)
    takes_it = tool_for(stage.tool).family in ("clang", "flang", "rustc")
    return replace(stage, arguments=(*stage.arguments, "-g")) if is_needed and is_missing and takes_it else stage


def is_driver_made(stage: Invocation) -> bool:
    """Whether this is the long frontend line that a driver expands a command to."""
    return not _FRONTEND_FLAGS.isdisjoint(stage.arguments[:1]) and not _WRITTEN_BY_DRIVER.isdisjoint(stage.arguments)


def through_driver(stage: Invocation) -> Invocation:
    """Spell a `-cc1` line for the driver, which can find the system's headers."""
    arguments: list[str] = []
    for option in stage.options:
        if option.flag in flags.DRIVER_SPELLINGS:
            arguments += filter(None, (flags.DRIVER_SPELLINGS[option.flag], *option.words[1:]))
        elif not is_flag(option.flag) or flags.SHARED_WITH_DRIVER.fullmatch(option.flag):
            arguments += option.words
        else:
            arguments += (part for word in option.words for part in ("-Xclang", word))
    stops_early = {"-c", "-S", "-E", "-fsyntax-only"}.intersection(arguments)
    return replace(stage, arguments=tuple(arguments) if stops_early else ("-c", *arguments))


def _ran_on_explorer(stage: Invocation) -> bool:
    return EXPLORER_INPUT in stage.arguments or _EXPLORER_FOLDER.search(" ".join(stage.arguments)) is not None


def _is_in(failure: Failure | None, code: re.Pattern[str]) -> bool:
    if not failure:
        return False
    places = (failure.file, *(frame.function for frame in failure.frames))
    return code.search(" ".join(filter(None, places))) is not None


def _may_be_in_printer(failure: Failure) -> bool:
    is_unplaced = not any(frame.function for frame in failure.frames)
    return _is_in(failure, _IN_PRINTER) or (is_unplaced and (failure.kind is Kind.SIGNAL or failure.generic))


def without_flags(options: list[Option], unwanted: list[re.Pattern[str]]) -> list[Option]:
    names = flags.any_of(*unwanted)
    return [option for option in options if not names.fullmatch(option.forwarded.flag)]


def _without_implied_features(options: list[Option]) -> list[Option]:
    """`-march=native` lists every feature of the processor, which on x86 its name already implies."""
    features = [option for option in options if option.flag == "-target-feature"]
    if len(features) <= _MOST_FEATURES:
        return options
    is_x86 = any(option.flag == "-triple" and option.words[-1].startswith("x86") for option in options)
    has_processor = any(option.flag == "-target-cpu" for option in options)
    implied = {option for option in features if (is_x86 and has_processor) or option.words[-1].startswith("-")}
    return [option for option in options if option not in implied]


def _without_repeats(options: list[Option]) -> list[Option]:
    """A build repeats its `-f` and `-W` flags, and the last one counts. A repeated pass runs twice, so it stays."""
    last = {option: index for index, option in enumerate(options)}
    is_driver = any(option.flag in ("-c", "-cc1", "-fc1") for option in options)
    return [
        option
        for index, option in enumerate(options)
        if last[option] == index or option.flag == "-Xclang" or not (is_driver or option.flag in ("-S", "-g"))
    ]


def _is_wanted(option: Option) -> bool:
    if flags.OUTPUT.fullmatch(option.forwarded.flag):
        return _is_nowhere(option)
    is_unknown = option.flag.startswith(("$", "%", "...", "\u2026", "[")) and not is_input(option.flag)
    return not is_unknown


def _is_nowhere(option: Option) -> bool:
    return option.words[-1].rpartition("=")[2] in _NOT_FILES


def _localize(option: Option) -> tuple[str, ...]:
    if _is_nowhere(option) or is_input(option.flag):
        return option.words
    if not is_flag(option.flag):
        mark = "@" if option.flag.startswith("@") else ""  # Of a response file.
        return (mark + base_name(option.flag.removeprefix("@")) or ".",)
    flag, *value = option.words
    flag = _LEVELS.sub(r"\1", flag)
    return (flag[0] + _without_folders(flag[1:]), *map(_without_folders, value))


def _without_folders(word: str) -> str:
    return _FOLDERS.sub("", word) if "/" in word or "\\" in word else word
