"""Compiler Explorer without a request: reading what its links hold, and making one."""

from bot.core.explorer.attachments import attachments_of, inline_attachments
from bot.core.explorer.compilation import trunk_link

__all__ = ["attachments_of", "inline_attachments", "trunk_link"]
