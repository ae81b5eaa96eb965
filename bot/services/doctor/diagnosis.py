"""What one check found."""

from dataclasses import dataclass
from enum import StrEnum


class Grade(StrEnum):
    OK = "ok"
    NOTE = "note"  # The bot works, but without something.
    FAULT = "fault"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    grade: Grade
    subject: str
    fact: str
    remedy: str = ""
