"""Components that a reporter names, in the title or in the text."""

import re
from collections.abc import Iterator

from bot.core.components.clues import Clue, Source, place_clues, quote
from bot.core.components.places import Place, place_code, place_pass
from bot.core.profiles.profile import Profile, fold

MAX_TITLE_LENGTH = 300
_TAG = re.compile(r"\[([^][]{1,40})\]|^([\w./+-]{2,30}):(?!:)")
_TOKEN = re.compile(r"\w+(?:(?:::|[./-])\w+)*")
_CAMEL_CASE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]")
_PLAIN_WORD = 0.5  # A dialect's name, such as `vector` or `shape`, is also an everyday word.
_IN_TEXT = 0.6


def title_clues(title: str, profile: Profile) -> Iterator[Clue]:
    title = title[:MAX_TITLE_LENGTH]
    for match in _TAG.finditer(title):
        tag = match[1] or match[2]
        area = profile.dialects.get(fold(tag)) or profile.words.get(fold(tag))
        yield from place_clues(
            Place(area) if area else place_pass(tag, profile), Source.TAG, f"the title is tagged {quote(tag)}"
        )
    for token in _TOKEN.findall(_TAG.sub(" ", title)):
        place, share = _place_token(token, profile)
        if any(place):
            yield from place_clues(place, Source.TITLE, f"the title names {quote(token)}", share)


def phrase_clues(title: str, text: str, profile: Profile) -> Iterator[Clue]:
    title, text = title.lower(), text.lower()
    for phrase, area in profile.phrases:
        if phrase in text:
            if phrase in title:
                yield Clue(area, Source.TITLE, f"the title names {quote(phrase)}")
            yield Clue(area, Source.TEXT, f"the report has {quote(phrase)}")


def pattern_clues(title: str, message: str | None, profile: Profile) -> Iterator[Clue]:
    if not profile.patterns:
        return
    import re2  # Only a repository's own rules have patterns, so a cold start need not load it.

    for pattern, area in profile.patterns:
        if re2.search(pattern, title) or re2.search(pattern, message or ""):
            yield Clue(area, Source.TAG, f"the report matches {quote(pattern)}")


def _place_token(token: str, profile: Profile) -> tuple[Place, float]:
    if area := profile.dialects.get(fold(token)):
        return Place(area), _PLAIN_WORD
    if area := profile.words.get(fold(token)):
        return Place(area), 1.0
    prefix, dot, _ = token.partition(".")
    if dot and (area := profile.dialects.get(fold(prefix))) and prefix.islower():
        return Place(area), 1.0
    if "::" in token:
        return Place(profile.dialects.get(fold(token.partition("::")[0]))) if token.partition("::")[
            0
        ] in profile.dialects and not token.startswith("llvm") else place_code(token, None, profile), 1.0
    if dot or "/" in token or _CAMEL_CASE.search(token):
        return place_code(None, token, profile), 1.0
    if "-" in token:
        return place_pass(token, profile), 1.0
    return Place(None), 0.0
