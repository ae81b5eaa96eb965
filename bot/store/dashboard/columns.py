"""Tables in memory, with one array for each column."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Name = TypeVar("Name", bound=Hashable)

NONE = 0  # The code of a missing name, and a time that is not known.


class Columns:
    def __init__(self, **types: type) -> None:
        self._arrays: dict[str, NDArray[Any]] = {name: np.zeros(0, type_) for name, type_ in types.items()}
        self.size = 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name][: self.size]

    def append(self, rows: Sequence[Sequence[int]]) -> None:
        self.put(range(self.size, self.size + len(rows)), rows)

    def put(self, places: Sequence[int], rows: Sequence[Sequence[int]]) -> None:
        """Write rows, whose values are in the order of the columns. The table grows to hold them."""
        if not rows:
            return
        self.size = max(self.size, max(places) + 1)
        for (name, array), values in zip(self._arrays.items(), zip(*rows, strict=True), strict=True):
            if len(array) < self.size:
                self._arrays[name] = np.pad(array, (0, self.size))
            self._arrays[name][places] = values


class Codes(Generic[Name]):
    """A small number for each name, so that a column can hold it."""

    def __init__(self) -> None:
        self._codes: dict[Name | None, int] = {None: NONE}
        self._names: list[Name | None] = [None]

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, code: int) -> Name | None:
        return self._names[code]

    def add(self, name: Name | None) -> int:
        if name not in self._codes:
            self._codes[name] = len(self._names)
            self._names.append(name)
        return self._codes[name]

    def find(self, name: Name) -> int:
        """A name that was never added gets a code that no row has."""
        return self._codes.get(name, -1)

    def where(self, test: Callable[[Name], object], codes: Numbers) -> Mask:
        """Which of the codes stand for a name that passes the test. Each name is tested once."""
        passing = [code for code in distinct(codes) if (name := self._names[code]) is not None and test(name)]
        return marked(len(self), passing)[codes]


def distinct(codes: Numbers) -> list[int]:
    found: list[int] = np.flatnonzero(np.bincount(codes)).tolist()
    return found


def marked(size: int, places: Sequence[int] | NDArray[np.integer]) -> Mask:
    mask = np.zeros(size, bool)
    mask[places] = True
    return mask


def extremes(pick: np.ufunc, groups: Numbers, values: Numbers, size: int, default: int) -> Numbers:
    """The `np.minimum` or `np.maximum` of each group's values."""
    found = np.full(size, default)
    pick.at(found, groups, values)
    return found
