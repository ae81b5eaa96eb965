"""What a benchmark is given, and what it reports."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    data: Path  # Holds `corpus/`, `reports/` and `reduce/`.
    scratch: Path
    quick: bool = False  # Smaller sizes, to check that a benchmark runs.


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        bounds = [
            f"{sign} {bound:g}" for sign, bound in ((">=", self.at_least), ("<=", self.at_most)) if bound is not None
        ]
        target = f"  (target {', '.join(bounds)}{': MISSED' if self.missed else ''})" if bounds else ""
        return f"{self.name:<72} {self.value:>12,.3f} {self.unit}{target}"
