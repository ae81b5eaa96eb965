"""Components that a reporter names, in the title or in the text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from bot.core.components.clues import Clue, Source, place_clues, quote
from bot.core.components.places import Place, place_code, place_pass
from bot.core.profiles.profile import Profile, fold

MAX_TITLE_LENGTH = 300
_TAG = re.compile(r"\[([^][]{1,40})\]|^([\w./+-]{2,30}):(?!:)")
_TOKEN = re.compile(r"\w+(?:(?:::|[./-])\w+)*")
_IN_DIALECT = re.compile(r"(?!llvm::)([a-z_]+)(?:\.|::)")  # `tosa.add`, `vector::ExtractOp`.
_FILE_OR_CLASS = re.compile(r"[./]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_PLAIN_WORD = 0.5  # A dialect's name, such as `vector` or `shape`, is also an everyday word.
_CACHED_TOKENS = 16_384


def title_clues(title: str, profile: Profile) -> Iterator[Clue]:
    title = title[:MAX_TITLE_LENGTH]
    for match in _TAG.finditer(title):
        tag = match[1] or match[2]
        area = profile.dialects.get(fold(tag)) or profile.words.get(fold(tag))
        place = Place(area) if area else place_pass(tag, profile)
        yield from place_clues(place, Source.TAG, f"the title is tagged {quote(tag)}")
    tokens = _TOKEN.findall(_TAG.sub(" ", title))
    yield from _token_clues([*tokens, *map(" ".join, pairwise(tokens))], Source.TITLE, "title", profile)


def prose_clues(prose: str, profile: Profile) -> Iterator[Clue]:
    return _token_clues(_TOKEN.findall(prose), Source.PROSE, "report", profile)


def phrase_clues(title: str, text: str, profile: Profile) -> Iterator[Clue]:
    title, text = title.lower(), text.lower()
    for phrase, area in profile.phrases:
        if phrase in text:
            if phrase in title:
                yield Clue(area, Source.TITLE, f"the title names {quote(phrase)}")
            yield Clue(area, Source.PHRASE, f"the report has {quote(phrase)}")


def pattern_clues(title: str, message: str | None, profile: Profile) -> Iterator[Clue]:
    if not profile.patterns:
        return
    import re2  # Only a repository's own rules have patterns, so a cold start need not load it.

    for pattern, area in profile.patterns:
        if re2.search(pattern, title) or re2.search(pattern, message or ""):
            yield Clue(area, Source.TAG, f"the report matches {quote(pattern)}")


def _token_clues(tokens: list[str], source: Source, where: str, profile: Profile) -> Iterator[Clue]:
    for token in dict.fromkeys(tokens):
        if found := _place_token(token, profile):
            yield from place_clues(found[0], source, f"the {where} names {quote(token)}", found[1])


@lru_cache(_CACHED_TOKENS)
def _place_token(token: str, profile: Profile) -> tuple[Place, float] | None:
    """Where a word, op, symbol, path or flag points, and how clearly."""
    if area := profile.dialects.get(fold(token)):
        return Place(area), _PLAIN_WORD
    if area := profile.words.get(fold(token)):
        return Place(area), 1.0
    if " " in token:
        return None
    if (scoped := _IN_DIALECT.match(token)) and (area := profile.dialects.get(fold(scoped[1]))):
        place = Place(area)
    elif "::" in token:
        place = place_code(token, None, profile)
    elif _FILE_OR_CLASS.search(token):
        place = place_code(None, token, profile)
    elif "-" in token:
        return (place, _PLAIN_WORD) if any(place := place_pass(token, profile)) else None
    else:
        return None
    return (place, 1.0) if any(place) else None
