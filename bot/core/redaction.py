"""Removing what a reporter pasted by accident: home folders, hosts, registries and tokens.

Each pattern starts only at the edge of a word and repeats possessively or within a bound, so all run in linear time.
"""

import re

_HOME = (
    r"""(?:(?<![\w.])[A-Za-z]:|/mnt/[a-z])?[/\\]{1,2}(?:home|Users)[/\\]{1,2}[^\s/\\"'`:;,)]++|(?<![\w.])/root(?=/)"""
)
_URL = r"""(?<![\w+.-])[A-Za-z][\w+.-]{1,15}+://[^\s"'`<>)]++"""
_ADDRESS = r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?![\w.])(?::\d{1,5})?"
_SUFFIX = (
    r"(?:com|org|net|io|dev|edu|gov|ai|cloud|cn|de|uk|jp|ru|internal|local|corp|lan|intranet|invalid|example|test)"
)
_LABEL = r"[A-Za-z0-9-]{1,63}+\."
# `gpu.local` and `config.io` are code, so a name of two parts counts only with a port or a path.
_HOST = (
    rf"(?<![\w.%@-])(?:(?:{_LABEL}){{2,8}}{_SUFFIX}(?![\w.(-])(?::\d{{2,5}})?"
    rf"|(?:{_LABEL}{_SUFFIX}|localhost)(?::\d{{2,5}}|(?=/[a-z][\w-])))"
)
_ACCOUNT = rf"(?<![\w.+-])[\w.+-]{{1,64}}+@(?:(?:{_LABEL}){{1,8}}[a-z]{{2,12}}\b(?!:\d)|[\w.-]{{1,64}}+(?=:[~/]))"
_GITHUB_TOKEN = r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+"
_TOKENS = (
    r"glpat-[\w-]{16,}+",
    r"hf_[A-Za-z0-9]{30,}+",
    r"sk-[\w-]{24,}+",
    r"xox[abprs]-[\w-]{10,}+",
    r"A[KS]IA[A-Z0-9]{16}",
    r"AIza[\w-]{35}",
    r"(?<!-)eyJ[\w-]{10,}+\.[\w.-]{10,}+",
    r"(?<=Bearer )[\w.~+/=-]{16,}+",
)
_SECRET_SETTING = r"""(?i:token|secret|passw(?:or)?d|api[_-]?key|access[_-]?key)=["']?"""
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=]*+"

_REPLACEMENTS = {"url": "URL", "home": "~", "account": "USER", "host": "HOST", "token": "TOKEN"}
_PRIVATE = re.compile(
    rf"(?P<url>{_URL})|(?P<home>{_HOME})|(?P<account>{_ACCOUNT})|(?P<host>{_ADDRESS}|{_HOST})"
    rf"|(?P<token>(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})|{_GITHUB_TOKEN}|{_PRIVATE_KEY})"
    rf"""|(?P<setting>{_SECRET_SETTING})[^\s"'`;,)]{{6,}}+"""
)
_MAY_BE_PRIVATE = re.compile(r"[/\\@]|\.\w++\.|:\d|[\w-]{20}|xox|eyJ|Bearer|KEY|" + _SECRET_SETTING)


def redact(text: str) -> str:
    return _PRIVATE.sub(_placeholder, text) if _MAY_BE_PRIVATE.search(text) else text


def _placeholder(found: re.Match[str]) -> str:
    return f"{found['setting']}TOKEN" if found["setting"] else _REPLACEMENTS[found.lastgroup or ""]
