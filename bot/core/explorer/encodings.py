"""The encodings of a link's state. Each decoder stops at a size, and raises ValueError for what it cannot read."""

import base64
import json
import re
import zlib
from urllib.parse import unquote, unquote_plus

MAX_STATE_CHARACTERS = 250_000
_DEEPEST = 64
_BASE64 = re.compile(r"[\w+/-]*+", re.ASCII)
_RISON_ATOM = re.compile(r"'((?:[^'!]++|![!'])*+)'|!([tfn])|([^ '!:(),*@$]++)")
_RISON_ESCAPE = re.compile(r"!(.)")
_RISON_CONSTANTS = {"t": True, "f": False, "n": None}
_LZ_CHARACTER_BITS = (8, 16)  # Of the new character that follows code 0 or 1.
_LZ_END = 2


def decode_client_state(text: str) -> object:
    """What follows `/clientstate/`: JSON in Base64, which may be deflated."""
    data = base64.urlsafe_b64decode(_base64_digits(text) + "==")
    try:
        if data.startswith(b"x"):  # zlib's header. What is cut short at the limit is no JSON.
            data = zlib.decompressobj().decompress(data, MAX_STATE_CHARACTERS)
        return json.loads(data)
    except (zlib.error, RecursionError) as error:
        raise ValueError("the state is damaged") from error


def decode_layout(fragment: str) -> object:
    """What follows `#`: `g:` and the panes in Rison, or `z:` and the same through lz-string. Any text may follow."""
    if fragment.startswith("z"):
        fragment = _decompress(_base64_digits(unquote(fragment)[2:].lstrip("'")))
    return _read_rison(unquote_plus(fragment), len("g:"), _DEEPEST)[0]


def _base64_digits(text: str) -> str:
    """In either alphabet, up to the first character that is in neither."""
    return found[0].replace("+", "-").replace("/", "_") if (found := _BASE64.match(unquote(text))) else ""


def _read_rison(text: str, position: int, depth: int) -> tuple[object, int]:
    """The value that starts here, and where it ends."""
    if atom := _RISON_ATOM.match(text, position):
        return _atom_value(*atom.groups()), atom.end()
    if not depth or not text.startswith(("(", "!("), position):
        raise ValueError("the state is cut short, or nested too deeply")
    is_list = text[position] == "!"
    position += 1 + is_list
    items = []
    while not text.startswith(")", position):
        item, position = _read_rison(text, position, depth - 1)
        items.append(item)
        position += text.startswith((",", ":"), position)
    return items if is_list else dict(zip(map(str, items[::2]), items[1::2], strict=True)), position + 1


def _atom_value(quoted: str | None, constant: str | None, word: str | None) -> object:
    """Of numbers, only ids matter, so the others stay text."""
    if word:
        return int(word) if word.isdecimal() else word
    return _RISON_CONSTANTS[constant] if constant else _RISON_ESCAPE.sub(r"\1", quoted or "")


def _decompress(digits: str) -> str:
    """lz-string's variant of LZW, whose output can grow with the square of its input. Its ports take no limit."""
    data = base64.urlsafe_b64decode(digits + "A" * (-len(digits) % 4))  # Its bits need not fill a byte.
    bits, position = "".join(f"{byte:08b}" for byte in data), 0

    def read(width: int) -> int:
        nonlocal position
        position += width
        if position > len(bits):
            raise ValueError("the state is cut short")
        return int(bits[position - width : position][::-1], 2)

    phrases = ["", "", ""]  # The first three codes are instructions.
    pieces: list[str] = []
    size = 0
    while (code := read(len(phrases).bit_length())) != _LZ_END:
        last = pieces[-1] if pieces else ""
        if code < _LZ_END:
            phrases.append(chr(read(_LZ_CHARACTER_BITS[code])))
            code = len(phrases) - 1
        if code > len(phrases):
            raise ValueError("the state is damaged")
        pieces.append(phrases[code] if code < len(phrases) else last + last[:1])
        if last:
            phrases.append(last + pieces[-1][0])
        if (size := size + len(pieces[-1])) > MAX_STATE_CHARACTERS:
            raise ValueError("the state is too large")
    return "".join(pieces)
