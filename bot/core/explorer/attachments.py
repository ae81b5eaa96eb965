"""The files of a link, each with the command that the link runs on it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bot.core.explorer.commands import commands_of
from bot.core.explorer.compilers import table
from bot.core.explorer.encodings import decode_client_state, decode_layout
from bot.core.explorer.state import StateNode, from_layout, is_set, node, nodes, text
from bot.core.failures.frames.paths import base_name
from bot.core.invocation.languages import extension_of, language_of_file
from bot.core.text.links import find_state_links, within_budget
from bot.core.text.thread import Attachment, Thread

_MOST_FILES = 20
_MOST_TREES = 3
_MOST_CHARACTERS = 1_000_000
_HEADERS = ("h", "hpp")


def inline_attachments(thread: Thread) -> tuple[Attachment, ...]:
    """From the links that hold their whole state. One that is damaged or too large gives nothing."""
    found: list[Attachment] = []
    for link in find_state_links(thread):
        with suppress(ValueError):
            state = decode_client_state(link.state) if link.is_client_state else from_layout(decode_layout(link.state))
            found += attachments_of(link.url, state)
    return within_budget(found, _MOST_CHARACTERS)


def attachments_of(url: str, state: object) -> list[Attachment]:
    """`state` is JSON with `sessions` and `trees`. A file that has several commands comes once for each."""
    attachments = (
        Attachment(url, name, source, command)
        for name, source, commands in _files(node(state))
        if source.strip()
        for command in list[str | None](commands) or [None]
    )
    return list(islice(attachments, _MOST_FILES))


def _files(state: StateNode) -> Iterator[tuple[str, str, list[str]]]:
    sessions = nodes(state, "sessions")[:_MOST_FILES]
    editors = {text(session, "id"): session for session in sessions if text(session, "id")}
    in_trees = set()
    for tree in nodes(state, "trees")[:_MOST_TREES]:
        language = text(tree, "compilerLanguageId")
        commands = commands_of(tree, language)
        included = [file for file in nodes(tree, "files") if is_set(file, "isIncluded")][:_MOST_FILES]
        for file in sorted(included, key=lambda file: not is_set(file, "isMainSource")):
            editor = editors.get(text(file, "editorId"), {})  # An open file's text is in its editor.
            in_trees.add(text(editor, "id"))
            name = base_name(text(file, "filename")) or _name(editor, language, 1)
            is_compiled = language_of_file(name) and extension_of(name) not in _HEADERS
            yield name, text(editor, "source") or text(file, "content"), commands if is_compiled else []
    for number, session in enumerate(sessions, 1):
        language = text(session, "language")
        commands = commands_of(session, language)
        if commands or text(session, "id") not in in_trees - {""}:
            yield _name(session, language, number), text(session, "source"), commands


def _name(editor: StateNode, language: str, number: int) -> str:
    """Commands find their input by name, so no two editors share one."""
    if language_of_file(name := base_name(text(editor, "filename"))):
        return name
    return f"repro{number if number > 1 else ''}.{table()['extensions'].get(language, 'txt')}"
