"""The maintainers' dashboard."""

from bot.web.dashboard.routes import mount

__all__ = ["mount"]
