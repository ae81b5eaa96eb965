"""A name for a bug that holds across compilers, systems, build types, paths, line drift and pasting damage."""

import hashlib
import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.names import plain_name
from bot.core.failures.frames.paths import base_name
from bot.core.failures.frames.roles import Role, role_of
from bot.core.text.patterns import Pattern, any_of

# Raise this with any change that gives a known failure another signature.
SIGNATURE_VERSION = 1

_DIGEST_LENGTH = 16
_LONGEST_MESSAGE = 600
_SIGNAL_FRAMES = 2

# These run on at most `_LONGEST_MESSAGE` characters.
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)<[\w:,*?!.\[\] -]*+>")
_VALUES = re.compile(
    r"0x[0-9a-fA-F]++|[%@](?!llvm\.)[\w.$-]++|\bt\d++\b|-?\b\d\w*+|(?<![\w.~-])[\w.~-]*+(?:[/\\][\w.+-]++){2,}"
)
_INSIGNIFICANT = re.compile(r"[^\w<>=!&|+%-]++|_")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_WORD = re.compile(r"[A-Za-z_]\w*+")
# An assertion's string outlives changes to its condition, but must be this long to be told from its neighbours'.
_FEWEST_WORDS = 5
# A condition of so few words, such as `E != nullptr`, comes many times in one file.
_MOST_WORDS_OF_VAGUE = 3
# One of so many comes in one file only, and then the file is left out, as reporters often leave it out.
_FEWEST_WORDS_OF_UNIQUE = 7


@cache
def _generic() -> dict[str, Any]:
    data = tomllib.loads(files(__package__).joinpath("generic.toml").read_text(encoding="utf-8"))
    return data | {
        "files": frozenset(data["files"]),
        "folders": tuple(data["folders"]),
        "messages": Pattern(any_of(data["messages"])),
    }


def is_generic_file(file: str | None) -> bool:
    return file is not None and (base_name(file) in _generic()["files"] or file.startswith(_generic()["folders"]))


def is_generic(failure: Failure, function: str | None = None) -> bool:
    """Whether many bugs share this message. `function` is the one that the message names."""
    if failure.kind in (Kind.SIGNAL, Kind.SANITIZER) or not failure.message:
        return True
    # LLVM's verifiers complain of a symptom, which any pass may have caused.
    if failure.kind is Kind.VERIFIER and not failure.op:
        return True
    if is_generic_file(failure.file) or _generic()["messages"].occurs_in(failure.message):
        return True
    return function is not None and "::" in function and role_of(function) is Role.HELPER


def normalize_message(message: str, *, mask_values: bool = True) -> str:
    """The message without addresses, numbers, paths, types' arguments, spacing, and what Markdown eats."""
    message = message[:_LONGEST_MESSAGE]
    for wording, standard in _generic()["reworded"].items():
        message = message.replace(wording, standard)
    while "<" in message and (shorter := _TYPE_ARGUMENTS.sub("", message)) != message:
        message = shorter
    return _INSIGNIFICANT.sub("", _VALUES.sub("", message) if mask_values else message)


def frame_names(failure: Failure) -> list[str]:
    """The named frames as `Class::method`, which every tool prints alike."""
    return [short_name(frame.function) for frame in failure.frames if frame.function]


def sign(failure: Failure, identity: str | None = None, cycle: frozenset[str] = frozenset()) -> str:
    """`identity` stands in for the message, and `cycle` for the frames of a stack that overflowed."""
    if cycle:
        parts = sorted(map(short_name, cycle))
    elif failure.kind is Kind.SIGNAL:
        parts = _top_frames(failure) or [failure.message or "", *_circumstances(failure)]
    else:
        parts = [_message_key(failure, identity), *_place(failure)]
    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"v{SIGNATURE_VERSION}:{failure.kind}:{digest}"


def _message_key(failure: Failure, identity: str | None) -> str:
    message = identity or failure.message or ""
    if failure.kind is not Kind.ASSERTION:
        return normalize_message(message, mask_values=failure.kind is not Kind.CHECK_FAILED or identity is None)
    string = "".join(_STRING.findall(message[:_LONGEST_MESSAGE]))
    return normalize_message(string if len(string.split()) >= _FEWEST_WORDS else message, mask_values=False)


def _place(failure: Failure) -> list[str]:
    """What sets this failure apart from others with its message."""
    if failure.kind is Kind.TEST_FAILURE:
        return [failure.test or normalize_message(failure.diagnostic or "")]
    if failure.kind is Kind.VERIFIER:
        return list(failure.passes[:1]) if failure.generic else []
    if failure.generic:
        return _culprit(failure) or [normalize_message(failure.diagnostic or ""), *_circumstances(failure)]
    if failure.kind is Kind.ASSERTION:
        return _assertion_place(failure)
    if failure.kind in (Kind.UNREACHABLE, Kind.CHECK_FAILED):
        return [base_name(failure.file or "")]
    if failure.kind is Kind.FATAL_ERROR:
        # An instruction selector's name starts with its target's.
        return [name.partition(" ")[0] for name in failure.passes[:1] if "DAG->DAG" in name]
    return []


def _assertion_place(failure: Failure) -> list[str]:
    words = len(_WORD.findall(failure.message or ""))
    if words >= _FEWEST_WORDS_OF_UNIQUE:
        return []
    file = base_name(failure.file or "")
    # Rust names no function, and prints a trace only when asked. macOS names the function without its class.
    functions = frame_names(failure)[:1] if words <= _MOST_WORDS_OF_VAGUE and not file.endswith(".rs") else []
    return [file, *(name.rpartition("::")[2] for name in functions)]


def _culprit(failure: Failure) -> list[str]:
    """The first function that is not itself the generic check."""
    # UndefinedBehaviorSanitizer always names the place, but prints a trace only when asked.
    if failure.kind is Kind.SANITIZER and failure.file and "Sanitizer: " not in (failure.message or ""):
        return [base_name(failure.file)]
    for frame in failure.frames:
        is_check = frame.line == failure.line and is_generic_file(frame.file)
        if frame.function and not is_check and role_of(frame.function) is Role.SUSPECT:
            return [short_name(frame.function)]
    return [_address(frame) for frame in failure.frames if not frame.function][:_SIGNAL_FRAMES]


def _circumstances(failure: Failure) -> list[str]:
    """The little that tells failures apart when there is no trace."""
    arguments = sorted(set(_WORD.findall(failure.template_arguments or "")) - {"int", "T", "To", "From"})
    types = (word for word in arguments if word[0].isupper())
    return [base_name(failure.file or ""), failure.op or "", *failure.passes[:1], *types]


def _top_frames(failure: Failure) -> list[str]:
    """A nameless frame is known by its offset, which is exact, but only for one build."""
    if failure.frames and not failure.frames[0].function:
        return [_address(frame) for frame in failure.frames[:_SIGNAL_FRAMES]]
    return frame_names(failure)[:_SIGNAL_FRAMES]


def _address(frame: Frame) -> str:
    return short_name(frame.function) if frame.function else f"{frame.module}+{frame.offset}"


def short_name(function: str) -> str:
    return "::".join(plain_name(function).split("::")[-2:])
