"""Choosing the source that is a command's input, among all the code that a thread shows."""

import re

from bot.core.failures.failure import Failure
from bot.core.failures.frames.paths import base_name
from bot.core.invocation.languages import BINARY, BRACES, C_FAMILY, LOCAL_INCLUDE, MIR, language_of_file
from bot.core.invocation.tools import Tool
from bot.core.reproduce.remarks import says_works
from bot.core.reproduce.sources import Source

_CALLED_INPUT = re.compile(r"(?i)repro|input|test ?case|example|following|program|source|code")
_CALLED_SMALL = re.compile(r"(?i)reduced|minimi[sz]ed|minimal|smaller|simplified")
_CALLED_OTHER = re.compile(r"(?i)\b(?:expected|output|produces|generates|results? in|after|becomes|fix|patch|dump)\b")
_ELISION = re.compile(r"\n(?<!except:\n)[ \t]*+(?:\[?\.\.\.\]?|\u2026)[ \t]*+\n")
_COMPILERS_OWN_CODE = re.compile(
    r"\b(?:dyn_cast|isa|cast)<|llvm_unreachable|\b(?:SDValue|QualType|SourceLocation|OP_REQUIRES|LogicalResult)\b"
)
_SHORTEST_TELLING_MESSAGE = 12
_SAMPLE_SIZE = 20_000


def without_elisions(sources: list[Source]) -> list[Source]:
    """Leave out those with a line of dots for something omitted. In MIR, such a line ends a function."""
    return [each for each in sources if each.language is MIR or not _ELISION.search(f"\n{each.text[:_SAMPLE_SIZE]}\n")]


def named_source(path: str, sources: list[Source]) -> Source | None:
    name = base_name(path).removesuffix(".txt")
    named = (each for each in sources if each.name == name and each.language.suits(name))
    inputs = (source for source in named if not _CALLED_OTHER.search(source.caption))
    return min(inputs, key=lambda source: not source.is_authors, default=None)


def rank_sources(path: str, tool: Tool, sources: list[Source], failure: Failure | None) -> list[Source]:
    """Those that may be the input at this path, the author's first, then the likeliest, then the earliest."""
    wanted = language_of_file(path)
    fitting = (each for each in sources if each.language in tool.reads and (not wanted or each.language.suits(path)))
    scored = [(_score(source, failure), source) for source in fitting if wanted is not BINARY or source.is_binary]
    ranked = sorted(scored, key=lambda pair: (not pair[1].is_authors, -pair[0]))
    return [source for points, source in ranked if points > 0]


def included_sources(source: Source, sources: list[Source]) -> list[Source]:
    """With those that they include in turn."""
    found, by_name = [source], {each.name: each for each in reversed(sources) if each.name != source.name}
    for including in found:
        names = LOCAL_INCLUDE.findall(including.text, 0, _SAMPLE_SIZE)
        found += (by_name.pop(name) for name in names if name in by_name)
    return found[1:]


def _score(source: Source, failure: Failure | None) -> float:
    """A source that ends above zero is taken for an input."""
    sample, caption = source.text[:_SAMPLE_SIZE], source.caption
    is_called_input, is_called_small = _CALLED_INPUT.search(caption), _CALLED_SMALL.search(caption)
    is_called_output = not (is_called_input or is_called_small) and _CALLED_OTHER.search(caption)
    only_includes = all(line.startswith(("#include", "//")) for line in sample.split("\n") if line)
    is_loose_instruction = sample.lstrip().startswith("%") and " = type " not in sample and "func" not in sample
    signs = (
        (1.5, is_called_small),
        (1.0, is_called_input),
        (1.0, source.language is not BRACES),
        (-1.0, source.text.count("{") != source.text.count("}")),
        (-1.5, says_works(caption)),
        (-1.5, is_called_output),
        (-2.0, not source.stands_alone),
        (-2.5, only_includes),
        (-4.5, source.language in (C_FAMILY, BRACES) and _is_compilers_own(sample, failure)),
        (-6.0, is_loose_instruction),
    )
    return 2.0 + sum(points for points, is_present in signs if is_present)


def _is_compilers_own(code: str, failure: Failure | None) -> bool:
    """Reporters quote the code round the assertion, to say what they think is wrong with it."""
    message = (failure and failure.message) or ""
    return (len(message) > _SHORTEST_TELLING_MESSAGE and message in code) or bool(_COMPILERS_OWN_CODE.search(code))
