"""A thread as one cleaned text, divided into code and prose."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from bot.core.errors import UserError
from bot.core.text.damage import clean_characters, clean_code, clean_prose
from bot.core.text.markdown import Piece, split_post
from bot.core.text.thread import Thread

MAX_CHARACTERS = 32_000_000


@dataclass(frozen=True, slots=True)
class Block:
    text: str  # Never blank, and without a final newline.
    is_code: bool
    language: str | None  # A fence's label, or an attachment's suffix, in lower case.
    post: int  # 0 for the title and body, then one for each comment, then one for each attachment.
    start: int  # Where `text` starts in the document's text.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str  # The blocks, each followed by a newline. The title, if there is one, is the first.
    blocks: tuple[Block, ...]
    thread: Thread

    def block_at(self, position: int) -> Block:
        """The block that holds this position of the text."""
        return self.blocks[bisect_right(self.blocks, position, key=attrgetter("start")) - 1]


def parse(thread: Thread) -> Document:
    """Undo pasting damage and find the blocks. Refuses a thread of more than `MAX_CHARACTERS`."""
    texts = (thread.title, thread.body, *thread.comments, *(attachment.text for attachment in thread.attachments))
    if (size := sum(map(len, texts))) > MAX_CHARACTERS:
        raise UserError(
            f"The report has {size:,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Cut the log down to the part around the failure."
        )
    title = " ".join(clean_prose(clean_characters(thread.title)).split())
    blocks = []
    start = 0
    for post, piece in _pieces(title, thread):
        if piece.text and not piece.text.isspace():
            text = piece.text.lstrip("\n").rstrip()
            blocks.append(Block(text, piece.is_code, piece.language, post, start))
            start += len(text) + 1
    return Document(title, "".join(f"{block.text}\n" for block in blocks), tuple(blocks), thread)


def _pieces(title: str, thread: Thread) -> Iterator[tuple[int, Piece]]:
    yield 0, Piece(title, is_code=False)
    posts = (thread.body, *thread.comments)
    for post, text in enumerate(posts):
        for piece in split_post(clean_characters(text)):
            yield post, piece
    for post, attachment in enumerate(thread.attachments, len(posts)):
        if attachment.is_binary:
            continue
        _, dot, suffix = attachment.name.removesuffix(".txt").rpartition(".")
        yield post, Piece(clean_code(clean_characters(attachment.text)), True, suffix.lower() if dot else None)
