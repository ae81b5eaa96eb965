"""The other issues that a reporter names, and which of them they set their own apart from."""

import re
from typing import NamedTuple

MAX_MENTIONS = 8
_CHARACTERS = 10_000

_MENTION = re.compile(r"(?:#(?<![\w&]#)|/issues/)(\d{1,9})\b")
_SENTENCE_END = re.compile(r"(?<=[.!?;]) ")
_CONTRAST = re.compile(
    r"\b(?:unlike|differs?|different|distinct|separate|unrelated|no longer|in contrast|as opposed"
    r"|(?:not|isn't) (?:the same|related|an? dup\w*))\b",
    re.IGNORECASE,
)


class Mentions(NamedTuple):
    alike: tuple[int, ...]
    unlike: tuple[int, ...]


def find_mentions(prose: str) -> Mentions:
    """A remark is the sentence that names an issue, with the next if that names none: "Like #1. But it differs"."""
    contrasted: dict[int, bool] = {}
    for line in prose[:_CHARACTERS].splitlines():
        before: list[int] = []
        for sentence in _SENTENCE_END.split(line):
            named = [int(number) for number in _MENTION.findall(sentence)]
            for number in named or before:
                contrasted[number] = contrasted.get(number, False) or _CONTRAST.search(sentence) is not None
            before = named
    kept = list(contrasted)[:MAX_MENTIONS]
    return Mentions(tuple(n for n in kept if not contrasted[n]), tuple(n for n in kept if contrasted[n]))
