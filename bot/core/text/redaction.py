"""Removing what is unsafe to repeat: home folders, hosts, registries, credentials, and what other bots would obey.

Each pattern repeats within a bound, or possessively over text that it then consumes, so all run in linear time.
"""

import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple


class _Rule(NamedTuple):
    hint: str  # A pattern that is quick to search for, and is in any text that the rule changes.
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]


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
_PRIVATE_DETAILS = (
    _Rule(r"://", r"""(?<![\w+.-])[A-Za-z][\w+.-]{1,15}+://[^\s"'`<>)]++""", "URL"),
    _Rule(r"home|Users|/root/", rf"{_HOME}|(?<![\w.])/root(?=/)", "~"),
    _Rule(r"@(?<=[\w.+-]@)", _ACCOUNT, "USER"),
    _Rule(r"\.\d++\.\d++\.\d", _ADDRESS, "HOST"),
    _Rule(rf"\.{_SUFFIX}\b|localhost", _HOST, "HOST"),
)

_TOKEN_PREFIX = (
    r"gl(?:pat|dt|rt|cbt|ptt)-|hf_|sk-|[rs]k_live_|xox[abeprs]-|xapp-|AKIA|ASIA|AIza|ya29\.|GOCSPX-|eyJ|npm_|pypi-Ag"
    r"|dckr_pat_|do[opr]_v1_|SG\.|AKCp|AGE-SECRET-KEY-"
)
# Lexers have tokens, maps have keys and compilers have passes, so under these names a value must look generated.
_VAGUE_NAME = r"(?i:token|key|secret|pass|pwd|auth|credential)"
_SECRET_NAME = (
    r"(?i:secret|passw(?:or)?d|passphrase|(?:api|access|auth|account|private)[_-]?(?:key|token)|db[_-]?pass\b)"
)
# As it is written, inside a C string, and inside a string of LLVM IR.
_QUOTE = r"""(?:\\{0,3}+["']|\\22)"""
_STRING_START = rf"""(?:R"\w{{0,16}}+\(|(?:u8|[bcLRr@])?{_QUOTE})"""
# From a name to its value: an assignment with any type or size, a pair in JSON or XML, or a call's next argument.
_GAP = r"\s{0,40}+"
_TYPE = r"(?:\[[\w +*]{0,40}+\]|: [\w&' ]{1,30}(?= =))"
_IR_GLOBAL = r" = [a-z_ ]{1,80}+\[\d{1,6}+ x i8\] "
_ASSIGNED = rf"[\w-]{{0,30}}+(?:{_IR_GLOBAL}|{_QUOTE}?\]?{_TYPE}?{_GAP}(?::=|=>|={{1,3}}+|:(?!:)){_GAP})"
_VALUE_FIELD = rf"{_QUOTE}?value{_QUOTE}? ?[:=] ?"
_BESIDE = rf"[\w-]{{0,30}}+(?:{_QUOTE},{_GAP}(?:{_VALUE_FIELD})?|[({{>]|[ \t]{{1,40}}+)"
_KEY_CHARACTER = r"[A-Za-z0-9+/_.~-]"
# A long run of letters and digits, with a digit before a letter; but no number or mangled name.
_GENERATED = (
    rf"(?!0[xX]|_{{1,2}}[ZR])(?={_KEY_CHARACTER}{{0,40}}?\d[A-Za-z])"
    rf"(?={_KEY_CHARACTER}{{0,30}}?[A-Za-z0-9]{{12}}){_KEY_CHARACTER}{{16,}}+=*+"
)
_WORD = r"""[^\s"'`;,()\\]"""
_LEAST_RANDOM_RUNS = 0.48  # For each character. Random Base64 has about 0.65, and names in camel case about 0.35.


def _hide_if_random(string: re.Match[str]) -> str:
    """Random text keeps changing between capitals, small letters and digits. Hashes have only one case."""
    text = string[0]
    runs = [kind for kind, _ in groupby((each.isupper(), each.islower(), each.isdigit()) for each in text)]
    has_every_kind = all(map(any, zip(*runs, strict=True)))
    return "TOKEN" if has_every_kind and len(runs) >= _LEAST_RANDOM_RUNS * len(text) else text


_CREDENTIALS = (
    # Known by their form.
    _Rule(r"gh[pousr]_|github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+", "TOKEN"),
    _Rule(_TOKEN_PREFIX, rf"(?<![\w-])(?:{_TOKEN_PREFIX})(?=[\w.-]{{0,60}}[\dA-Z])[\w.-]{{16,}}+", "TOKEN"),
    _Rule(r"PRIVATE KEY", r"""-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\w\s+/=:,\\"-]*+""", "TOKEN"),
    # Known by what they are called.
    _Rule(r"Bearer |: Basic ", r"(Bearer |: Basic (?=\w{0,20}\d|\w{0,80}=))[\w.~+/=-]{16,}+", r"\1TOKEN"),
    _Rule(r"curl ", rf"(curl [^\n]{{0,200}}?(?:-u|--user) ?[\w.-]{{1,64}}+:){_WORD}{{6,}}+", r"\1TOKEN"),
    _Rule(_VAGUE_NAME, rf"({_VAGUE_NAME}(?:{_ASSIGNED}|{_BESIDE})(?:{_STRING_START})?){_GENERATED}", r"\1TOKEN"),
    _Rule(_VAGUE_NAME, rf"""({_SECRET_NAME}{_ASSIGNED}{_STRING_START})\w[^\n"'\\]{{5,}}+""", r"\1TOKEN"),
    _Rule(_VAGUE_NAME, rf"""((?i:token|{_SECRET_NAME})=["']?)[^\s"'`;,)\\]{{6,}}+""", r"\1TOKEN"),
    _Rule(
        _VAGUE_NAME,
        rf"({_SECRET_NAME}(?:: | = | (?=[A-Za-z])))(?=[A-Za-z]{{1,30}}+[\d!#$]){_WORD}{{8,200}}+(?!\S)",
        r"\1TOKEN",
    ),
    # A string that holds nothing but random text.
    _Rule(r"""["'][\w+/]{32}""", r"""(?<=["'])(?!0x|/)[A-Za-z0-9+/]{32,}+={0,2}+(?=["'\\])""", _hide_if_random),
)
_RULES = (*_PRIVATE_DETAILS, *_CREDENTIALS)
_ANY_HINT = re.compile("|".join(dict.fromkeys(rule.hint for rule in _RULES)))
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
    return _apply(_RULES, text) if _ANY_HINT.search(text) else text


def holds_credential(text: str) -> bool:
    return _apply(_CREDENTIALS, text) != text


def _apply(rules: tuple[_Rule, ...], text: str) -> str:
    """A pattern is compiled only once its hint is seen, so a short run pays for few."""
    for rule in rules:
        if re.search(rule.hint, text):
            text = re.sub(rule.pattern, rule.replacement, text)
    return text
