"""How much a stranger's link may cost."""

from dataclasses import dataclass

MEGABYTE = 1_000_000


@dataclass(frozen=True, slots=True)
class FetchLimits:
    seconds: float = 15  # For each link, redirects included. Links are fetched at the same time.
    redirects: int = 4
    download_bytes: int = 25 * MEGABYTE  # GitHub's own limit for an attachment.
    unpacked_bytes: int = 50 * MEGABYTE  # Read from one archive, skipped members included.
    text_bytes: int = 10 * MEGABYTE  # Kept from all of a thread's links together, Base64 included.
    binary_bytes: int = 5 * MEGABYTE  # One binary input.
    members: int = 20  # Files kept from one archive.


class LinkRefusedError(Exception):
    """The link leads to something that may not or cannot be read."""
