"""What can go wrong with the index's folder."""

from bot.core.errors import UserError


class IndexDamaged(UserError):  # noqa: N818
    """The files cannot be used. Call `Index.clear`, then feed it again."""


class IndexBusy(UserError):  # noqa: N818
    """Another process has the folder. Clearing it would damage that one's index."""
