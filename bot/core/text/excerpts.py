"""The parts of a report that are searched for names, so that the search takes the same time however long it is."""

from itertools import islice

from bot.core.text.document import Document

_EXCERPT_LENGTH = 12_000
_OPENING_LENGTH = 2_000
_OPENING_BLOCKS = 64


def excerpt(text: str) -> str:
    """Both ends of a long text. Its middle is a log or an input, whose failure and command are read elsewhere."""
    half = _EXCERPT_LENGTH // 2
    return text if len(text) <= _EXCERPT_LENGTH else f"{text[:half]}\n{text[-half:]}"


def opening(document: Document, *, code: bool) -> str:
    """The start of the reporter's own code, or of their prose without the title."""
    blocks = islice(document.blocks, bool(document.title), _OPENING_BLOCKS)
    texts = (block.text[:_OPENING_LENGTH] for block in blocks if block.post == 0 and block.is_code == code)
    return "\n".join(texts)[:_OPENING_LENGTH]
