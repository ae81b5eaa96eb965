"""Checking an installation of the bot, for `doctor`. Nothing is changed, here or on GitHub."""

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
