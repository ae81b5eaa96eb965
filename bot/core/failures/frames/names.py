"""From a symbol, as any tool prints it, to a function's qualified name."""

import re
from contextlib import suppress

import pycxxfilt

_LONGEST_SYMBOL = 6000
_LONGEST_NAME = 300
_LONGEST_TEMPLATE_ARGUMENTS = 70

# Each back-reference can multiply a name's length, so that 245 bytes demangle to 50 MB.
_MOST_BACK_REFERENCES = 20
_LONGEST_MANGLED_NAME = 1000
_BACK_REFERENCE = re.compile(r"[ST][0-9A-Z]{0,3}_")
_MANGLED_START = re.compile(r"_ZZ?N?[KVRO]?(St)?")
_NAME_LENGTH = re.compile(r"L?([1-9][0-9]{0,2})")

_ANONYMOUS = ("(anonymous namespace)::", "{anonymous}::", "`anonymous namespace'::", "`anonymous-namespace'::")
_PLAIN_FUNCTION = re.compile(r"(?!decltype|operator)[\w:~]++(?<!operator)(?=\(|$)")
_OPERATOR = (
    r"operator\b ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[-+*/%&|^~!=,]{1,2}|[\w:]{1,80}+(?: [\w:]{1,80}+){0,3})?"
)
_TOKEN = re.compile(rf"{_OPERATOR}|decltype ?\(|[<( ]")
_BRACKETS = {"<": re.compile(r"<|>(?<!->)"), "(": re.compile(r"[()]")}
_CLONE_SUFFIX = re.compile(r"\.(?:cold|part|constprop|localalias|isra|llvm|lto_priv|__uniq)\b.*|\[abi:\w++\]|@.*")
_RUST_DECORATION = re.compile(
    r"::(?:h[0-9a-f]{16}|_[0-9a-f]{12,16}\b|(?:unboxed_)?closure\.[\d$]|anon::expr_fn).*|\$LT\$[^:]*+"
)
_TEMPLATE_ARGUMENTS = re.compile(r"<(?<!operator<)(?<!operator<<)[^<>]*+>")


def function_name(symbol: str) -> str | None:
    """The name without return type, parameters or long template arguments. A lambda gives its enclosing function."""
    symbol = symbol[:_LONGEST_SYMBOL].strip()
    if symbol.startswith(("_Z", "__Z")):
        symbol = demangle(symbol[symbol.index("_Z") :].partition(" ")[0])
    if "anonymous" in symbol:
        for namespace in _ANONYMOUS:
            symbol = symbol.replace(namespace, "")
    plain = _PLAIN_FUNCTION.match(symbol)
    name = plain[0] if plain else _CLONE_SUFFIX.sub("", _declared_name(symbol)).lstrip("&*`:").rstrip(":")
    name = _RUST_DECORATION.sub("", name[:_LONGEST_NAME])
    is_name = (name[:1].isalpha() or name.startswith(("_", "~"))) and "\\" not in name
    return name if is_name else None


def plain_name(function: str) -> str:
    """The name without template arguments, which compilers spell differently and Markdown eats."""
    while "<" in function and (shorter := _TEMPLATE_ARGUMENTS.sub("", function)) != function:
        function = shorter
    return function


def demangle(symbol: str) -> str:
    """Demangle an Itanium symbol. Of one that is cut off, or might explode, only the leading names are read."""
    if len(symbol) <= _LONGEST_MANGLED_NAME and len(_BACK_REFERENCE.findall(symbol)) <= _MOST_BACK_REFERENCES:
        with suppress(ValueError):
            return pycxxfilt.demangle(symbol) or symbol
    return _leading_names(symbol) or symbol


def _leading_names(symbol: str) -> str:
    start = _MANGLED_START.match(symbol)
    names = ["std"] if start and start[1] else []
    position = start.end() if start else 0
    while length := _NAME_LENGTH.match(symbol, position):
        position = length.end() + int(length[1])
        names.append(symbol[length.end() : position])
    return "::".join(name for name in names if not name.startswith("_GLOBAL__N"))


def _declared_name(symbol: str) -> str:
    """The last word before the parameter list."""
    word = ""
    position = 0
    while token := _TOKEN.search(symbol, position):
        word += symbol[position : token.start()]
        position = token.end()
        if token[0] == "<":
            position = _after_closing(symbol, position, "<")
            arguments = symbol[token.start() : position]
            is_short = len(arguments) <= _LONGEST_TEMPLATE_ARGUMENTS and arguments.endswith(">")
            word += arguments if is_short else "<...>"
        elif token[0].startswith("decltype"):
            position = _after_closing(symbol, position, "(")
        elif token[0].startswith("operator"):
            word += token[0].rstrip()
        elif token[0] == "(" or symbol.startswith(("(", "["), position):
            return word
        else:
            word = ""
    return word + symbol[position:]


def _after_closing(symbol: str, position: int, opening: str) -> int:
    depth = 1
    for bracket in _BRACKETS[opening].finditer(symbol, position):
        depth += 1 if bracket[0] == opening else -1
        if not depth:
            return bracket.end()
    return len(symbol)
