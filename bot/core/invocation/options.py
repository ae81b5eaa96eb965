"""The one parser of a command's arguments."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bot.core.invocation.flags import FORWARDING, TAKES_VALUE, is_flag
from bot.core.invocation.languages import language_of_file

EXPLORER_INPUT = "<source>"
LIT_INPUT = "%s"
PLACEHOLDERS = (EXPLORER_INPUT, LIT_INPUT, "-")
_SWITCHES = ("-c", "-S", "--")  # An input often follows these.


@dataclass(frozen=True, slots=True)
class Option:
    """A flag and its value, or a word that is no flag, such as an input."""

    flag: str  # With its dashes.
    value: str | None = None
    apart: bool = False  # The value is a word of its own.

    @property
    def name(self) -> str:
        return self.flag.lstrip("-")

    @property
    def words(self) -> tuple[str, ...]:
        if self.value is None:
            return (self.flag,)
        return (self.flag, self.value) if self.apart else (f"{self.flag}={self.value}",)

    @property
    def forwarded(self) -> "Option":
        """The option that `-Xclang` and its like hand on to another part of the compiler; any other is itself."""
        return Option.parse(self.value) if self.value and self.name in FORWARDING else self

    @classmethod
    def parse(cls, word: str) -> "Option":
        flag, equals, value = word.partition("=")
        return cls(flag, value) if equals and is_flag(word) else cls(word)


def parse_options(words: Sequence[str], inputs: Collection[str] = ()) -> list[Option]:
    """`inputs` are file names that are known not to be values, whatever they look like."""
    options: list[Option] = []
    for word in words:
        last = options[-1] if options else None
        if last and last.value is None and _is_value(word, last.flag, inputs):
            options[-1] = Option(last.flag, word, apart=True)
        else:
            options.append(Option.parse(word))
    return options


def _is_value(word: str, flag: str, inputs: Collection[str]) -> bool:
    """LLVM's tools have thousands of options, so a word that cannot be a file or a flag counts as a value too."""
    if TAKES_VALUE.fullmatch(flag):
        return True
    if not flag.startswith("-") or flag in _SWITCHES or word in inputs or is_input(word):
        return False
    return word[:1].isalnum() and "/" not in word and ("." not in word or word[0].isdigit())


def spell(options: Iterable[Option]) -> tuple[str, ...]:
    return tuple(word for option in options for word in option.words)


def is_input(word: str) -> bool:
    return word in PLACEHOLDERS or (not word.startswith(("-", "@")) and language_of_file(word) is not None)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
