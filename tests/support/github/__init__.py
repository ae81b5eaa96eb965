"""A GitHub on loopback: stateful, strict about what it is sent, and able to fail on request."""

from tests.support.github.server import GitHub

__all__ = ["GitHub"]
