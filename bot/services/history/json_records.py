"""The records in a stream of JSON, one at a time, whatever lines, commas and array brackets lie between them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from bot.core.errors import UserError
from bot.core.text.document import MAX_CHARACTERS

CHUNK_CHARACTERS = 1 << 16
MAX_RECORD_CHARACTERS = 2 * MAX_CHARACTERS  # As JSON, with its comments.
MAX_INDENT = 8
LONGEST_TOKEN = 12  # Other than a string: an escaped surrogate pair.
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")  # As `surrogateescape` leaves it.


@dataclass(frozen=True, slots=True)
class JsonRecord:
    line: int
    value: object = None
    damage: str | None = None


class RecordReader:
    """After damage it goes on at the next record: an object that has `key`, which nested objects lack."""

    def __init__(self, text: TextIO, key: str) -> None:
        self._text, self._key = text, key
        self._decoder = json.JSONDecoder()
        self._buffer, self._position, self._line, self._column = "", 0, 1, 0

    def __iter__(self) -> Iterator[JsonRecord]:
        while self._skip_separators():
            try:
                value, length = self._decode()
            except (ValueError, RecursionError) as error:
                yield JsonRecord(
                    self._line, damage=f"not valid JSON ({getattr(error, 'msg', 'too large or too deep')})"
                )
                self._skip_damage(getattr(error, "pos", self._position) - self._position)
                continue
            if _UNDECODED_BYTE.search(self._buffer, self._position, self._position + length):
                yield JsonRecord(self._line, damage="not UTF-8 text; save the file as UTF-8")
            else:
                yield JsonRecord(self._line, value)
            self._advance(length)

    def _skip_separators(self) -> bool:
        """False at the end of the stream."""
        while True:
            self._advance(_BETWEEN.match(self._buffer, self._position).end() - self._position)  # type: ignore[union-attr]
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _decode(self) -> tuple[object, int]:
        """The value that starts here, and its length."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos <= LONGEST_TOKEN
                if not (may_be_cut and self._read_more()):
                    raise
            else:
                return value, end - self._position

    def _skip_damage(self, sound: int) -> None:
        """Move to the next line that is indented no deeper, or to an array's next record if that comes first.

        The first `sound` characters parsed, so an object there that fails only holds the damage already reported.
        """
        opening = re.compile(rf'(?P<line>\n[ \t]{{0,{min(self._column, MAX_INDENT)}}})[^\s}}\]]|[,\[]\s?\{{(?=\s?")')
        while True:
            found = opening.search(self._buffer, self._position)
            passed = found.end() - 1 if found else max(self._position, len(self._buffer) - LONGEST_TOKEN)
            sound -= passed - self._position
            self._advance(passed - self._position)
            if found and (found["line"] or self._starts_record(if_damaged=sound < 0)):
                return
            if not found and not self._read_more():
                self._advance(len(self._buffer) - self._position)
                return

    def _starts_record(self, *, if_damaged: bool) -> bool:
        try:
            value, _ = self._decode()
        except (ValueError, RecursionError):
            return if_damaged
        return isinstance(value, dict) and self._key in value

    def _advance(self, length: int) -> None:
        start, self._position = self._position, self._position + length
        self._line += self._buffer.count("\n", start, self._position)
        newline = self._buffer.rfind("\n", start, self._position)
        self._column = self._column + length if newline < 0 else self._position - newline - 1

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._position
        if not (more := self._text.read(max(CHUNK_CHARACTERS, held))):
            return False
        if held > MAX_RECORD_CHARACTERS:
            raise UserError(f"line {self._line}: no whole issue in {MAX_RECORD_CHARACTERS:,} characters")
        self._buffer, self._position = self._buffer[self._position :] + more, 0
        return True
