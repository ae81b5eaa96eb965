"""Removing what is unsafe to repeat: home folders, hosts, registries, tokens, and what other bots would obey.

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
# Intrinsics, ops and attributes are dotted names too, and `llvm.type.test` ends as a host does.
_IR_NAMESPACE = (
    r"(?:llvm|nvvm|nvgpu|rocdl|amdgpu|amdgcn|gpu|spirv|spv|dx|omp|acc|test|transform|onnx|krnl|tf|torch|fir)"
)
# Four numbers are a version if they are called one, or could not be a machine's address.
_BYTE = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_ADDRESS = rf"(?<![\w.])(?<![Vv]ersion )(?:{_BYTE}\.){{3}}(?!0){_BYTE}(?![\w.])(?::\d{{1,5}})?"
# `gpu.local` and `config.io` are code, so a name of two parts counts only with a port or a path.
_HOST = (
    rf"(?<![\w.%@!#-])(?:(?!{_IR_NAMESPACE}\.)(?:{_LABEL}){{2,8}}{_SUFFIX}(?![\w.(-])(?::\d{{2,5}})?"
    rf"|(?:{_LABEL}{_SUFFIX}|localhost)(?::\d{{2,5}}|(?=/[a-z][\w-])))"
)
_TOKEN_PREFIX = r"glpat-|hf_|sk-|xox[abprs]-|AKIA|ASIA|AIza|eyJ"
_SECRET_NAME = r"(?i:token|secret|passw(?:or)?d|api[_-]?key|access[_-]?key)"

_RULES = (
    _Rule(r"://", r"""(?<![\w+.-])[A-Za-z][\w+.-]{1,15}+://[^\s"'`<>)]++""", "URL"),
    _Rule(r"home|Users|/root/", rf"{_HOME}|(?<![\w.])/root(?=/)", "~"),
    _Rule(r"@(?<=[\w.+-]@)", _ACCOUNT, "USER"),
    _Rule(r"\.\d++\.\d++\.\d", _ADDRESS, "HOST"),
    _Rule(rf"\.{_SUFFIX}\b|localhost", _HOST, "HOST"),
    _Rule(r"gh[pousr]_|github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+", "TOKEN"),
    _Rule(_TOKEN_PREFIX, rf"(?<![\w-])(?:{_TOKEN_PREFIX})(?=[\w.-]{{0,60}}[\dA-Z])[\w.-]{{16,}}+", "TOKEN"),
    _Rule(r"Bearer ", r"(?<=Bearer )[\w.~+/=-]{16,}+", "TOKEN"),
    _Rule(r"PRIVATE KEY", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=]*+", "TOKEN"),
    _Rule(r"=(?<=[NTDYntdy]=)", rf"""({_SECRET_NAME}=["']?)[^\s"'`;,)]{{6,}}+""", r"\1TOKEN"),
)
_ANY_HINT = re.compile("|".join(rule.hint for rule in _RULES))
# Control characters, those that reorder or hide text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SLASH_COMMAND = re.compile(r"^(?=[^\S\n]*+/[A-Za-z])([^\S\n]*+)", re.MULTILINE)
_MARKS_DUPLICATE = re.compile(r"(?i)(duplicate)\s++(of)(?=\s*+(?:\S{0,100}#|gh-|[\w.-]{1,100}+/))")


def defuse(text: str) -> str:
    """Remove what is unsafe even inside code."""
    text = redact(_UNPRINTABLE.sub("", text))
    # The bot finds its own comment by an HTML comment, which a report must not be able to forge.
    text = text.replace("<!--", "<! --")
    return _MARKS_DUPLICATE.sub(r"\1-\2", text) if "duplicate" in text.lower() else text


def without_slash_commands(text: str) -> str:
    """Other bots obey such lines even inside a fence. An empty C comment in front leaves a C-like source as it was."""
    return _SLASH_COMMAND.sub(r"\1/**/", text)


def redact(text: str) -> str:
    if _ANY_HINT.search(text):
        for hint, pattern, replacement in _compiled_rules():
            if hint.search(text):
                text = pattern.sub(replacement, text)
    return text


@cache
def _compiled_rules() -> tuple[tuple[re.Pattern[str], re.Pattern[str], str], ...]:
    return tuple((re.compile(rule.hint), re.compile(rule.pattern), rule.replacement) for rule in _RULES)
