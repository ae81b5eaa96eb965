"""Components that a reporter names, in the title or in the text."""

import re
from collections.abc import Iterator
from functools import lru_cache

import re2

from bot.core.components.clues import Clue, ClueOrigin, place_clues, quote
from bot.core.components.dialects import SCAFFOLDING
from bot.core.components.places import Place, place_code, place_pass
from bot.core.failures import is_log_line
from bot.core.failures.frames.paths import source_path
from bot.core.invocation.tools import find_tool
from bot.core.profiles.profile import Profile, fold

MAX_TITLE_LENGTH = 300
_TAG = re.compile(r"\[([^][]{1,40})\]|^([\w./+-]{2,30}):(?!:)")
_BETWEEN_TAGS = re.compile(r"[/,|]|(?<!:):(?!:)")  # `[X86, GlobalISel]`.
_TOKEN = re.compile(r"(?:--)?\w+(?:(?:::|[./-])\w+)*")
_IN_DIALECT = re.compile(r"(?!llvm::)([a-z_]+)(?:\.|::)")  # `tosa.add`, `vector::ExtractOp`.
_FILE_OR_CLASS = re.compile(r"[./]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_SOURCE_LINE = re.compile(r"\.(?:cpp|cc|hpp|h)`?(?::|#L|,? (?:at )?line )\d|\bline \d{1,6} (?:of|in) ")
_SOURCE_SUFFIXES = (".cpp", ".cc", ".hpp")
_BARE_SOURCE = 0.6  # A file that is only named.
_CODE_NAME = re.compile(
    r"(?<![\w./:-])(?:[\w/-]{1,200}+\.(?:cpp|cc|hpp|h)\b|\w{1,80}+(?:::\w{1,80}+){0,6}+(?![./-]\w))"
)
_CALLED_FROM = re.compile(
    r"(?i)\b(?:caller|call site|(?:called|reached|invoked|triggered|comes?|coming) (?:from|by|in)|originates"
    r"|debugger|gdb|lldb|frames? (?:up|above|below)|(?:back|stack ?)trace (?:points|shows|leads|goes|ends)|traced)\b"
)
_PLAIN_WORD = 0.5  # A dialect's name, such as `vector` or `shape`, is also an everyday word.
_MAX_TOKEN_LENGTH = 200
_CACHED_TOKENS = 16_384


def title_clues(title: str, profile: Profile) -> Iterator[Clue]:
    title = title[:MAX_TITLE_LENGTH]
    for match in _TAG.finditer(title):
        for tag in map(str.strip, _BETWEEN_TAGS.split(match[1])) if match[1] else (match[2],):
            area = profile.words.get(fold(tag)) or profile.dialects.get(fold(tag))
            place = Place(area) if area else place_pass(tag, profile)
            yield from place_clues(place, ClueOrigin.TAG, f"the title is tagged {quote(tag)}")
    yield from _token_clues(_TAG.sub(" ", title), ClueOrigin.TITLE, "title", profile)


def prose_clues(prose: str, profile: Profile) -> Iterator[Clue]:
    return _token_clues(prose, ClueOrigin.PROSE, "report", profile)


def caller_clues(prose: str, profile: Profile) -> Iterator[Clue]:
    """A line of source, or code that is said to be the caller, stands in for a trace that was not pasted."""
    sentences = (each for line in prose.split("\n") if not is_log_line(line) for each in line.split(". "))
    for sentence in sentences:
        is_traced = _CALLED_FROM.search(sentence) or _SOURCE_LINE.search(sentence)
        for name in filter(_FILE_OR_CLASS.search if is_traced else _is_source, _CODE_NAME.findall(sentence)):
            place = place_code(name, None, profile) if "::" in name else place_code(None, name, profile)
            reason = f"the report {'traces it to' if is_traced else 'names'} {quote(_as_shown(name))}"
            yield from place_clues(place, ClueOrigin.CALLER, reason, 1.0 if is_traced else _BARE_SOURCE)


def _is_source(name: str) -> bool:
    return name.endswith(_SOURCE_SUFFIXES)


def _as_shown(token: str) -> str:
    """A path without the reporter's own folders."""
    return source_path(f"/{token}") if token.count("/") > 1 else token


def phrase_clues(title: str, text: str, profile: Profile) -> Iterator[Clue]:
    for phrase, area in profile.phrases.find(title):
        yield Clue(area, ClueOrigin.TITLE, f"the title names {quote(phrase)}")
    for phrase, area in profile.phrases.find(text):
        yield Clue(area, ClueOrigin.PHRASE, f"the report has {quote(phrase)}")


def pattern_clues(title: str, message: str | None, profile: Profile) -> Iterator[Clue]:
    for pattern, area in profile.patterns:
        if found := re2.search(pattern, title) or re2.search(pattern, message or ""):
            reason = f"matches {quote(pattern)}" if area.configured else f"has {quote(found.group())}"
            yield Clue(area, ClueOrigin.PATTERN, f"the report {reason}")


def _token_clues(text: str, source: ClueOrigin, where: str, profile: Profile) -> Iterator[Clue]:
    for token in dict.fromkeys(_join_names(_TOKEN.findall(text), profile)):
        if found := _place_token(token[-_MAX_TOKEN_LENGTH:], profile):
            yield from place_clues(found[0], source, f"the {where} names {quote(_as_shown(token))}", found[1])


def _join_names(tokens: list[str], profile: Profile) -> list[str]:
    """Keep a name of two words whole: `SLP vectorizer` is not also the `vectorizer`."""
    joined = [""]
    for token in tokens:
        pair = (joined[-1] + token).lower()
        if joined[-1] and (pair in profile.words or pair in profile.dialects):
            joined[-1] += f" {token}"
        else:
            joined.append(token)
    return joined[1:]


@lru_cache(_CACHED_TOKENS)
def _place_token(token: str, profile: Profile) -> tuple[Place, float] | None:
    """Where a word, op, symbol, path or flag points, and how clearly."""
    if token.startswith("--") or token in SCAFFOLDING:
        return None  # A flag counts once, as part of the command.
    if area := profile.words.get(fold(token)):
        return Place(area), 1.0
    if area := profile.dialects.get(fold(token)):
        return Place(area), _PLAIN_WORD
    if (scoped := _IN_DIALECT.match(token)) and (area := profile.dialects.get(fold(scoped[1]))):
        place = Place(area)
    elif "::" in token:
        place = place_code(token, None, profile)
    elif _FILE_OR_CLASS.search(token):
        place = place_code(None, token, profile)
    # A triple is mostly just the reporter's machine, and `tf-opt` is no pass of `tf`.
    elif "-" in token and not (profile.targets.get(token) or find_tool(token)):
        return (place, _PLAIN_WORD) if any(place := place_pass(token, profile)) else None
    else:
        return None
    return (place, 1.0) if any(place) else None
