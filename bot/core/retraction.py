"""Finding the bot's comments that repeat text which has left their thread."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from markdown_it import MarkdownIt

from bot.core.comment import render_comment, render_evidence
from bot.core.comment.regression import render_lit_test
from bot.core.explorer import inline_attachments
from bot.core.plan import OwnComment, Plan, RemoteState, Write, WriteKind
from bot.core.text.thread import Thread

RETRACTED = "This repeated text that is no longer in the issue, so it was taken back."
_WORD = re.compile(r"(?<![#\w])\w{4,}+")  # Neither an issue's number, nor as short as the block's own `cat` and `EOF`.


def find_retractions(plan: Plan, remote: RemoteState, thread: Thread, labels: Iterable[str]) -> list[Write]:
    """The plan's writes that take such text back. `labels` are the tracker's, whose names are nobody's text.

    No earlier thread is needed: a comment quotes only inside code, so a word there that is in neither the thread nor
    today's verdict was removed.
    """
    own = {comment.id: comment for comment in remote.own_comments}
    changes = [write for write in plan.writes if write.kind in (WriteKind.EDIT, WriteKind.WITHDRAW)]
    if not changes:
        return []
    verdict = plan.verdict
    said = (render_comment(verdict, asked=True) or "", render_evidence(verdict), render_lit_test(verdict), *labels)
    attachments = (*thread.attachments, *inline_attachments(thread))
    written = (thread.title, thread.body, *thread.comments, *(attachment.text for attachment in attachments))
    standing = "\n".join((*said, *written)).lower()
    return [write for write in changes if any(word not in standing for word in _quoted_words(own[write.target]))]


def saying_nothing_new(write: Write) -> Write:
    """The same retraction, for when the bot may not speak. The comment keeps its markers, and so its place."""
    if write.kind is WriteKind.WITHDRAW:
        return write
    markers = write.text.partition("\n")[0]
    return replace(write, text=f"{markers}\n{RETRACTED}", note="to take back removed text")


def _quoted_words(comment: OwnComment) -> Iterator[str]:
    for linked in inline_attachments(Thread("", comment.body)):  # The link to trunk holds the input too.
        yield from set(_WORD.findall(linked.text.lower()))
    blocks = MarkdownIt("commonmark", {"html": False}).parse(comment.body)
    for token in (token for block in blocks for token in block.children or [block]):
        if token.type in ("fence", "code_inline"):
            yield from set(_WORD.findall(token.content.lower()))
