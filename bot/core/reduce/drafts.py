"""What every kind of reduction has in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# A candidate that is built only when it is called, since most of a large input's are skipped.
Draft: TypeAlias = Callable[[], T]
# Lists the smaller variants of something, boldest first.
Reduction: TypeAlias = Callable[[T], Iterable[Draft[T]]]


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """All of `items`, then its halves, its quarters and so on; the later part first, as it depends on the earlier."""
    size = len(items)
    while size:
        for end in range(len(items), 0, -size):
            yield items[max(end - size, 0) : end]
        size = (size + 1) // 2 if size > 1 else 0
