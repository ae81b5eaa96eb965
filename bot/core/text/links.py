"""The links in a thread that may hold its input or its log."""

import re

from bot.core.text.thread import Thread

MAX_LINKS = 8

# Any host can match: which ones may be contacted is the fetcher's decision.
_HOST = r"[\w.:-]{1,200}+"
_FILE_FOLDER = r"(?:user-attachments|[\w.-]{1,100}+/[\w.-]{1,100}+)/files/\d{1,20}+"
_FILE_NAME = r"[\w.%+~-]{1,300}(?<![.])"
_IMPORTED_FILE = r"user-images\.githubusercontent\.com/\d{1,20}+/[\w-]{1,100}+\.(?:gz|zip|txt)\b"
_LINK = re.compile(rf"https?://(?:{_HOST}/(?:z/\w{{4,40}}+|{_FILE_FOLDER}/{_FILE_NAME})|{_IMPORTED_FILE})", re.ASCII)
_SHORT_LINK = re.compile(rf"https?://{_HOST}/z/(\w+)")


def find_links(thread: Thread) -> tuple[str, ...]:
    """Compiler Explorer short links and attached files, in order, at most `MAX_LINKS`."""
    links = (link for text in (thread.body, *thread.comments) for link in _LINK.findall(text))
    return tuple(dict.fromkeys(links))[:MAX_LINKS]


def short_link_id(url: str) -> str | None:
    found = _SHORT_LINK.fullmatch(url)
    return found[1] if found else None
