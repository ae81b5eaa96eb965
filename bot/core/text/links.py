"""The links in a thread that may hold its input or its log."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.core.text.thread import Attachment, Thread

MAX_LINKS = 8

# Any host can match: which ones may be contacted is the fetcher's decision.
_HOST = r"[\w.:-]{1,200}+"
_FILE_FOLDER = r"(?:user-attachments|[\w.-]{1,100}+/[\w.-]{1,100}+)/files/\d{1,20}+"
_FILE_NAME = r"[\w.%+~-]{1,300}(?<![.])"
_IMPORTED_FILE = r"user-images\.githubusercontent\.com/\d{1,20}+/[\w-]{1,100}+\.(?:gz|zip|txt)\b"
_SHORT_PATH = r"(?:z|resetlayout)/(?:\w{9,40}+|[\w-]{4,40}+)"  # Only the older, shorter ids hold a `-`.
_LINK = re.compile(rf"https?://(?:{_HOST}/(?:{_SHORT_PATH}|{_FILE_FOLDER}/{_FILE_NAME})|{_IMPORTED_FILE})", re.ASCII)
_SHORT_LINK = re.compile(rf"https?://{_HOST}/(?:z|resetlayout)/([\w-]+)")
_STATE_LINK = re.compile(
    rf"https?://{_HOST}/?(?:clientstate/(?P<client>[\w+/=%-]{{1,70000}}+)"
    r"|(?:e|embed-ro)?(?:\?[\w=&]{0,200}+)?#(?P<layout>[gz](?::|%3A)[^\s<>\]\"`]{1,70000}+))",
    re.ASCII,
)


class StateLink(NamedTuple):
    """A Compiler Explorer link that needs no request. Its end may have the punctuation that follows it."""

    url: str
    state: str
    is_client_state: bool


def find_links(thread: Thread) -> tuple[str, ...]:
    """Compiler Explorer short links and attached files, in order, at most `MAX_LINKS`."""
    links = (link for text in (thread.body, *thread.comments) for link in _LINK.findall(text))
    return tuple(dict.fromkeys(links))[:MAX_LINKS]


def find_state_links(thread: Thread) -> list[StateLink]:
    """In order, at most `MAX_LINKS`."""
    found = (link for text in (thread.body, *thread.comments) for link in _STATE_LINK.finditer(text))
    links = (StateLink(link[0], link["client"] or link["layout"], bool(link["client"])) for link in found)
    return list(dict.fromkeys(links))[:MAX_LINKS]


def within_budget(attachments: Sequence[Attachment], room: int) -> tuple[Attachment, ...]:
    """Those that fit in so many characters, in order. Text has the first claim, since it may hold the failure."""
    kept = set()
    for index, attachment in sorted(enumerate(attachments), key=lambda numbered: numbered[1].is_binary):
        if len(attachment.text) <= room:
            room -= len(attachment.text)
            kept.add(index)
    return tuple(attachments[index] for index in sorted(kept))


def short_link_id(url: str) -> str | None:
    found = _SHORT_LINK.fullmatch(url)
    return found[1] if found else None
