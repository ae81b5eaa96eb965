"""``PROGRAM: FILE:LINE: FUNCTION: Assertion `EXPRESSION' failed.``, from glibc and libstdc++, whole or in pieces."""

from bot.core.failures.failure import Kind
from bot.core.failures.frames.names import function_name
from bot.core.failures.shapes import SOURCE_FILE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting
from bot.core.text.patterns import Pattern

# The words round the expression, as glibc's translations and machine translators have them.
_WORDS = {
    "Assertion ": " failed",
    "assertion `": " failed",
    "Zusicherung ": " nicht erfüllt",
    "assertion «": " a échoué",
    "断言": "失败",
}
_QUOTES = "`'‘’“”«» "  # noqa: RUF001
_COLON = "[:：]"  # noqa: RUF001
_SYSTEM_HEADER = r"/[^\s:]*/include/c\+\+/[^\s:]*"
_PROGRAM = rf"(?:(?P<tool>[\w.+-]+){_COLON} *)?"
_SITE = Pattern(rf"{_PROGRAM}(?P<file>{SOURCE_FILE}|{_SYSTEM_HEADER}):(?P<line>\d{{1,7}}){_COLON}")
_TEMPLATE_ARGUMENTS = Pattern(r" \[(?:with )?[\w <>:-]+ = ")
_CODE = Pattern(r"&&|\|\||[=!<>]=|\w\(|->|::|^!\w| [<>] ")
_QUOTED_IN_PROSE = Pattern(r"fail(?:ure:?|ed)(?: in `[^`]*`:)? `([^`]*(?:&&|[=!<>]=| [<>] )[^`]*)`")
_LINK = Pattern(r"\[([^\[\]]*)\]\(https?://[^\s()]*\)")
_MOST_PIECES = 3
_NARROWEST_WRAP = 79  # Mail wraps between words, and below this width. Terminals wrap inside them.


def _read(line: Line) -> Sighting | None:
    opening = next(word for word in _WORDS if line.onward.startswith(word))
    rest = line.onward[len(opening.rstrip("`«")) :]
    if rest.startswith(("failed", "failure")):
        quoted = _QUOTED_IN_PROSE.match(rest)
        return _bare(quoted[1]) if quoted else None
    if ": internal-error: " in line.before:  # gdb's own.
        return None
    site = _read_site(line.before) or _read_split_site(line)
    expression = _expression(rest, _WORDS[opening])
    if expression is None and rest.startswith("`"):
        unwrapped = _rejoin([line.text, *line.below(_MOST_PIECES)])
        expression = _expression(unwrapped[len(line.text) - len(rest) :], " failed")
    if expression is None and (site or (rest.startswith("`") and rest.count("`") == 1)):
        expression = rest.strip(_QUOTES)  # The log was cut off.
    # A format string is source code, and Rust's assertions have a family of their own.
    if not expression or "%s" in expression or ".rs:" in rest:
        return None
    if site:
        return site._replace(message=expression)
    if not rest.startswith(("`", "'", "‘", '"')) and not _CODE.occurs_in(expression):  # noqa: RUF001
        return None
    function = function_name(line.before) if line.before.endswith((" const: ", "): ", "]: ")) else None
    return _bare(expression)._replace(function=function)


def _bare(expression: str | None) -> Sighting:
    return Sighting(Kind.ASSERTION, Rank.ASSERTION, expression, is_anyones=True)


def _expression(text: str, closing: str) -> str | None:
    # The expression's own string may hold the closing word, so one that follows a quote is preferred.
    for ending in (f"'{closing}.", f"'{closing}", f"`{closing}", f"`{closing.strip()}", closing):
        if (end := text.find(ending)) > 0:
            return text[:end].strip(_QUOTES)
    return None


def _read_site(head: str) -> Sighting | None:
    head = _LINK.sub(r"\1", head) if "](" in head else head
    site = _SITE.search(head) if ":" in head else None
    if not site:
        return None
    signature = head[site.end() :].strip().rstrip(":：")  # noqa: RUF001
    arguments = _TEMPLATE_ARGUMENTS.search(signature) if " = " in signature else None
    templates = signature[arguments.start() :].strip(" []").removeprefix("with ") if arguments else None
    placed = _bare(None).at(site)
    return placed._replace(function=function_name(signature), tool=site["tool"], template_arguments=templates)


def _read_split_site(line: Line) -> Sighting | None:
    """Triagers put the place, the function and the expression on a line each, and terminals wrap them anywhere."""
    pieces = [line.before]
    for above in line.above(_MOST_PIECES, across_blocks=True):
        if "Assertion" in above:
            break
        pieces.insert(0, above)
        head = _rejoin(pieces)
        if head.rstrip().endswith(":") and (site := _read_site(head)):
            return site
    return None


def _rejoin(pieces: list[str]) -> str:
    return "".join(piece if len(piece) >= _NARROWEST_WRAP else f"{piece} " for piece in pieces)


def _read_cut_off(line: Line) -> Sighting | None:
    """A log's limit on line length can cut an assertion off before the word itself."""
    if any(word in line.text for word in _WORDS) or not "".join(line.below(1)).startswith(("PLEASE", "Stack dump")):
        return None
    return _read_site(line.text)


SHAPES = (Shape(tuple(_WORDS), _read), Shape((" [with ", "ConcreteT = ", " [T = ", " [To = "), _read_cut_off))
