"""The grammar of `/triage` commands."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum

from markdown_it import MarkdownIt

PREFIX = "/triage"
MAX_COMMANDS_IN_A_COMMENT = 10
MAX_LINE = 500


class Verb(StrEnum):
    TRIAGE = ""
    LABEL = "label"
    UNLABEL = "unlabel"
    DUPLICATE = "duplicate"
    NOT_DUPLICATE = "not-duplicate"
    EXPLAIN = "explain"
    REDUCE = "reduce"
    TEST = "test"
    BISECT = "bisect"
    OFF = "off"
    ON = "on"
    HELP = "help"


class Audience(StrEnum):
    ANYONE = "anyone"
    AUTHOR = "the author, or the triage role and up"
    TRIAGERS = "the triage role and up"


@dataclass(frozen=True, slots=True)
class Usage:
    form: str
    audience: Audience
    purpose: str


USAGE = {
    Verb.TRIAGE: Usage("/triage", Audience.AUTHOR, "triage the whole thread now"),
    Verb.LABEL: Usage("/triage label A, B", Audience.TRIAGERS, "add labels"),
    Verb.UNLABEL: Usage("/triage unlabel A", Audience.TRIAGERS, "remove labels for good"),
    Verb.DUPLICATE: Usage("/triage duplicate #N", Audience.TRIAGERS, "close as a duplicate"),
    Verb.NOT_DUPLICATE: Usage("/triage not-duplicate #N", Audience.AUTHOR, "withdraw a match for good"),
    Verb.EXPLAIN: Usage("/triage explain", Audience.AUTHOR, "show the evidence"),
    Verb.REDUCE: Usage("/triage reduce", Audience.AUTHOR, "run and minimise the reproducer"),
    Verb.TEST: Usage("/triage test", Audience.AUTHOR, "write the confirmed failure as a lit test"),
    Verb.BISECT: Usage("/triage bisect", Audience.TRIAGERS, "find the commit that brought the failure"),
    Verb.OFF: Usage("/triage off", Audience.TRIAGERS, "withdraw the bot's comment and labels"),
    Verb.ON: Usage("/triage on", Audience.TRIAGERS, "resume"),
    Verb.HELP: Usage("/triage help", Audience.ANYONE, "list these"),
}


@dataclass(frozen=True, slots=True)
class SlashCommand:
    verb: Verb
    labels: tuple[str, ...] = ()
    number: int | None = None


@dataclass(frozen=True, slots=True)
class Mistyped:
    nearest: Verb


_COMMAND_LINE = re.compile(rf"^ {{0,3}}{PREFIX}(?![\w/-])(.*)$", re.IGNORECASE | re.MULTILINE)
_ISSUE_NUMBER = re.compile(r"(?:of )?(?:#|GH-)?([1-9]\d{0,8})", re.IGNORECASE | re.ASCII)
_UPSTREAM = re.compile(r"^[\w.-]+/[\w.-]+(?=#)")
_HTML_CODE_TAG = re.compile(r"<(/?)(?:pre|code|blockquote)\b", re.IGNORECASE)
_BACKTICKS = re.compile(r"`+")


def parse_commands(comment: str) -> tuple[SlashCommand | Mistyped, ...]:
    """Read the commands that start a line of the comment's own prose."""
    if not _COMMAND_LINE.search(comment):
        return ()
    found = [match[1] for line in _prose_lines(comment) if (match := _COMMAND_LINE.match(line))]
    return tuple(dict.fromkeys(_parse(rest[:MAX_LINE]) for rest in found[:MAX_COMMANDS_IN_A_COMMENT]))


def digest_of(commands: Sequence[SlashCommand | Mistyped]) -> str:
    """Stored to tell a comment that was obeyed from one that was edited, so this spelling must never change."""

    def spell(command: SlashCommand | Mistyped) -> str:
        if isinstance(command, Mistyped):
            return f"Mistyped(nearest={command.nearest!r})"
        return f"Command(verb={command.verb!r}, labels={command.labels!r}, number={command.number!r})"

    spelled = f"(({', '.join(map(spell, commands))}{',' * (len(commands) == 1)}),)"
    return hashlib.blake2b(spelled.encode(), digest_size=12).hexdigest()


def without_commands(comment: str) -> str:
    return _COMMAND_LINE.sub("", comment).strip("\r\n")


def render_help() -> str:
    rows = [f"| `{usage.form}` | {usage.purpose} | {usage.audience} |" for usage in USAGE.values()]
    return "\n".join(["| Command | Does | Who |", "|---|---|---|", *rows])


def _prose_lines(comment: str) -> list[str]:
    """Lines of top-level paragraphs, outside code spans and HTML that quotes."""
    lines: list[str] = []
    open_tags = 0
    for token in MarkdownIt("commonmark").disable("inline").parse(comment):
        if token.type == "html_block":
            open_tags = _count_open_tags(token.content, open_tags)
        elif token.type == "inline" and token.level == 1 and token.map:
            for line in _blank_code_spans(token.content).split("\n"):
                if not open_tags:
                    lines.append(line)
                open_tags = _count_open_tags(line, open_tags)
    return lines


def _count_open_tags(text: str, already: int) -> int:
    return max(0, already + sum(-1 if closing else 1 for closing in _HTML_CODE_TAG.findall(text)))


def _blank_code_spans(paragraph: str) -> str:
    """Join the lines of each code span, so that none of them starts a line, and defuse its tags."""
    runs = list(_BACKTICKS.finditer(paragraph))
    last_of_length = {len(run[0]): run for run in runs}
    parts, done, opener = [], 0, None
    for run in runs:
        if opener is None:
            opener = run if last_of_length[len(run[0])] is not run else None
        elif run[0] == opener[0]:
            span = paragraph[opener.end() : run.start()]
            parts += [paragraph[done : opener.end()], span.replace("\n", " ").replace("<", " ")]
            done, opener = run.start(), None
    return "".join([*parts, paragraph[done:]])


def _parse(rest: str) -> SlashCommand | Mistyped:
    word, _, argument = " ".join(rest.split()).rstrip(".!").partition(" ")
    word = word.lower().rstrip(":")
    if word not in USAGE:
        nearest = get_close_matches(word, [verb.value for verb in Verb], 1, cutoff=0.45)
        return Mistyped(Verb(nearest[0]) if nearest else Verb.HELP)
    verb = Verb(word)
    if verb in (Verb.LABEL, Verb.UNLABEL):
        names = tuple(name for part in argument.split(",") if (name := part.strip(" \"'`")))
        return SlashCommand(verb, labels=names) if names else Mistyped(verb)
    if verb in (Verb.DUPLICATE, Verb.NOT_DUPLICATE):
        number = _ISSUE_NUMBER.fullmatch(argument if verb is Verb.DUPLICATE else _UPSTREAM.sub("", argument))
        return SlashCommand(verb, number=int(number[1])) if number else Mistyped(verb)
    return Mistyped(verb) if argument and verb is not Verb.HELP else SlashCommand(verb)
