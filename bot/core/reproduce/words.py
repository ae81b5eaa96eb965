"""Splitting a command into words, in each of the ways that commands get written down.

`shlex` cannot do this: it does not know where a command ends in a sentence, eats the backslashes of Windows paths, and
refuses a line with a stray quote. Every repeat below is possessive, so no pattern backtracks.
"""

import re

from bot.core.invocation.flags import TAKES_VALUE, is_flag
from bot.core.invocation.options import is_input

# A quote opens only at the start of a word or value. Elsewhere it is an apostrophe, or closes a quoted command.
_QUOTED = r"""(?<![\w.)>])(?:'[^'`]{0,20000}+'|"(?:[^"`\\]|\\[\s\S]){0,20000}+")"""
_PASS_PARAMETERS = r"<(?:[^\s<>]|<[^\s<>]*+>)*+>"
WORD = rf"""(?!#)(?:[^\s|;&<>'"`\\]++|{_QUOTED}|\\\S|(?<=\S)\\ (?=\w)|{_PASS_PARAMETERS})++"""
_BLANK = r"<(?!source>)[A-Za-z][\w .-]{0,40}+>(?![^\s`])"  # Such as `<your file>`.
_BLANK_IN_QUOTES = re.compile(r" <[\w-]{1,40}+\.\w{1,8}+>$")  # The closing quote was put after the input.
_CONTINUATION = r"[\\^][ \t]*+\n(?:> )?"
_PIPE = r"(?:\n[ \t]*+(?=\| ?[\w$./]\S*+ -))?\|(?!\|)&?(?:[ \t]*+\n(?:> )?)?"  # The line may break on either side.
_TOKEN = re.compile(
    rf"(?:[ \t]++|{_CONTINUATION})*+(?:(?P<pipe>{_PIPE})|(?P<redirection>[12&]?>>?(?:&\d|&?[ \t]*+[^\s|;`]++))"
    rf"|(?P<blank>{_BLANK})|(?P<word>{WORD})|(?P<stdin><(?!<)))"
)
_FLAG_ON_NEXT_LINE = re.compile(r"[ \t]*+\n(?=[ \t]*+--?[A-Za-z]\w)")
_QUOTING = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\[\s\S])*+)"|\\([ "'(){}<>;$|&])""")
_ESCAPED = re.compile(r'\\(["\\$])')
_LINE_BREAK = re.compile(r"\\?\n[ \t]*+")
_PRINTED_WORD = re.compile(r'"((?:[^"\\]|\\.)*+)"(?!\S)|(\S++)')
_LIST_ITEM = re.compile(r""",\s*+(?:\w{0,8}Path\()?(?:'([^'\n]*+)'|"([^"\n]*+)")\)?""")
# Even in a code block: a remark, or a message that ran into the command's line.
_TEXT_FOLLOWS = re.compile(r"[a-z]++ [a-z]++(?!\S)|[\w.+-]++: |\(|//|<?--+>?\s[A-Za-z]++\s|=>|<-|[\u2190-\u27ff]")
_PUNCTUATION = ".,:?!"
_MOST_JOINED_WORDS = 200
_LOOK_BACK = 30  # Words.


def read_typed(text: str, position: int, *, in_sentence: bool) -> tuple[list[list[str]], int]:
    """From just after a program's name: its arguments, then each later stage of its pipe; and where they end."""
    stages: list[list[str]] = [[]]
    while token := _next_token(text, position, in_sentence):
        if token["pipe"]:
            stages.append([])
        elif word := token["word"]:
            bare = _without_punctuation(word) if in_sentence else word
            starts_stage = len(stages) > 1 and not stages[-1]
            is_standard_input = text.startswith("- -", token.start("word"))
            if in_sentence and not (starts_stage or is_standard_input) and not _belongs_to_command(bare, stages[-1]):
                break
            if not in_sentence and _TEXT_FOLLOWS.match(text, token.start("word")) and not _wants_value(stages[-1]):
                break
            stages[-1].append(_BLANK_IN_QUOTES.sub("", unquote(bare)))
            if bare != word and not word.endswith(","):
                position = token.end()
                break
        position = token.end()
    return [_rejoin_brackets(stage) for stage in stages], position


def read_printed(line: str) -> list[str]:
    """Split what LLVM prints as `Program arguments`, where only a word with a space is quoted."""
    return _rejoin_brackets([bare or _ESCAPED.sub(r"\1", quoted) for quoted, bare in _PRINTED_WORD.findall(line)])


def read_list(text: str, position: int) -> tuple[list[list[str]], int]:
    """Like `read_typed`, for the rest of a Python list as `CalledProcessError` prints it."""
    words = []
    while item := _LIST_ITEM.match(text, position):
        words.append(item[1] or item[2] or "")
        position = item.end()
    return [words], position


def unquote(word: str) -> str:
    return _QUOTING.sub(_unquoted, word)


def _unquoted(quoting: re.Match[str]) -> str:
    return _LINE_BREAK.sub("", quoting[1] or quoting[3] or _ESCAPED.sub(r"\1", quoting[2] or ""))


def _next_token(text: str, position: int, in_sentence: bool) -> re.Match[str] | None:
    token = _TOKEN.match(text, position)
    if not token and not in_sentence and (line_break := _FLAG_ON_NEXT_LINE.match(text, position)):
        return _TOKEN.match(text, line_break.end())
    return token


def _without_punctuation(word: str) -> str:
    word = word.rstrip(_PUNCTUATION)
    word = word.strip("*_") if word.startswith("*") or is_input(word.rstrip("*_")) else word  # Italics.
    return word.removesuffix(")") if "(" not in word else word


def _belongs_to_command(word: str, before: list[str]) -> bool:
    """Whether a word in a sentence is still an argument, and not the English that follows the command."""
    if word.startswith(("-", '"', "'")) or is_flag(word) or is_input(word):
        return word not in ("-", "->") or before[-1:] == ["-o"]
    if not before or not is_flag(before[-1]):
        return _wants_value(before)
    is_plain_english = word.isalpha() and not word.isupper()
    is_value = "=" not in before[-1] and not is_plain_english and word[:1].isalnum() and word != "I"
    return is_value or _wants_value(before)


def _wants_value(before: list[str]) -> bool:
    return bool(before and (TAKES_VALUE.fullmatch(before[-1]) or _open_brackets("".join(before[-_LOOK_BACK:])) > 0))


def _open_brackets(word: str) -> int:
    return word.count("(") + word.count("{") - word.count(")") - word.count("}")


def _rejoin_brackets(words: list[str]) -> list[str]:
    """Put a pass pipeline together again that lost the quotes round its spaces."""
    joined: list[str] = []
    start = depth = 0
    for word in words:
        if depth <= 0 or len(joined) - start > _MOST_JOINED_WORDS:
            start, depth = len(joined), 0
        joined.append(word)
        if depth or (word.startswith("-") and ("(" in word or "{" in word)):
            depth += _open_brackets(word)
            if depth == 0:
                joined[start:] = [" ".join(joined[start:])]
    return joined
