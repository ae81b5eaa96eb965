"""The bot's comment as HTML, much as GitHub shows it."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_OWN_TAGS = ("<sub>", "</sub>")  # The only HTML that a comment is written with. Any other is shown as text.
_REFERENCE = re.compile(r"(?<![\w&])#([0-9]{1,9})\b")


def to_html(comment: str, base: str) -> Markup:
    """`base` is the path of the repository's pages, to which `#123` links."""
    return Markup(_renderer().render(comment, {"base": base}))


@cache
def _renderer() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"breaks": True}).disable(["html_block", "image", "heading", "lheading"])
    markdown.add_render_rule("html_inline", _own_tag)
    markdown.add_render_rule("text", _linked_text)
    return markdown


def _own_tag(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    tag = tokens[index].content
    return tag if tag in _OWN_TAGS else escape(tag)


def _linked_text(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, str]) -> str:
    def link(reference: re.Match[str]) -> str:
        return f'<a href="{escape(env["base"])}/issues/{reference[1]}">{reference[0]}</a>'

    return _REFERENCE.sub(link, escape(tokens[index].content))
