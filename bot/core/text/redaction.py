"""Removing what a reporter pasted by accident: home folders, hosts, registries and tokens.

Each pattern starts only at the edge of a word and repeats possessively or within a bound, so all run in linear time.
"""

import re
from functools import cache
from typing import NamedTuple


class _Rule(NamedTuple):
    hint: str  # A pattern that is quick to search for, and is in any text that the rule changes.
    pattern: str
    replacement: str


_SUFFIX = (
    r"(?:com|org|net|io|dev|edu|gov|ai|cloud|cn|de|uk|jp|ru|internal|local|corp|lan|intranet|invalid|example|test)"
)
_LABEL = r"[A-Za-z0-9-]{1,63}+\."
_HOME = r"""(?:(?<![\w.])[A-Za-z]:|/mnt/[a-z])?[/\\]{1,2}(?:home|Users)[/\\]{1,2}[^\s/\\"'`:;,)]++"""
_ACCOUNT = rf"(?<![\w.+-])[\w.+-]{{1,64}}+@(?:(?:{_LABEL}){{1,8}}[a-z]{{2,12}}\b(?!:\d)|[\w.-]{{1,64}}+(?=:[~/]))"
# `gpu.local` and `config.io` are code, so a name of two parts counts only with a port or a path.
_HOST = (
    rf"(?<![\w.%@-])(?:(?:{_LABEL}){{2,8}}{_SUFFIX}(?![\w.(-])(?::\d{{2,5}})?"
    rf"|(?:{_LABEL}{_SUFFIX}|localhost)(?::\d{{2,5}}|(?=/[a-z][\w-])))"
)
_TOKEN_PREFIX = r"glpat-|hf_|sk-|xox[abprs]-|AKIA|ASIA|AIza|eyJ"
_SECRET_NAME = r"(?i:token|secret|passw(?:or)?d|api[_-]?key|access[_-]?key)"

_RULES = (
    _Rule(r"://", r"""(?<![\w+.-])[A-Za-z][\w+.-]{1,15}+://[^\s"'`<>)]++""", "URL"),
    _Rule(r"home|Users|/root/", rf"{_HOME}|(?<![\w.])/root(?=/)", "~"),
    _Rule(r"@(?<=[\w.+-]@)", _ACCOUNT, "USER"),
    _Rule(r"\.\d++\.\d++\.\d", r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?![\w.])(?::\d{1,5})?", "HOST"),
    _Rule(rf"\.{_SUFFIX}\b|localhost", _HOST, "HOST"),
    _Rule(r"gh[pousr]_|github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+", "TOKEN"),
    _Rule(_TOKEN_PREFIX, rf"(?<![\w-])(?:{_TOKEN_PREFIX})(?=[\w.-]{{0,60}}[\dA-Z])[\w.-]{{16,}}+", "TOKEN"),
    _Rule(r"Bearer ", r"(?<=Bearer )[\w.~+/=-]{16,}+", "TOKEN"),
    _Rule(r"PRIVATE KEY", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=]*+", "TOKEN"),
    _Rule(r"=(?<=[NTDYntdy]=)", rf"""({_SECRET_NAME}=["']?)[^\s"'`;,)]{{6,}}+""", r"\1TOKEN"),
)
_ANY_HINT = re.compile("|".join(rule.hint for rule in _RULES))


def redact(text: str) -> str:
    if _ANY_HINT.search(text):
        for hint, pattern, replacement in _compiled_rules():
            if hint.search(text):
                text = pattern.sub(replacement, text)
    return text


@cache
def _compiled_rules() -> tuple[tuple[re.Pattern[str], re.Pattern[str], str], ...]:
    return tuple((re.compile(rule.hint), re.compile(rule.pattern), rule.replacement) for rule in _RULES)
