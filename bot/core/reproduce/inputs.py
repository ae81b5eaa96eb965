"""Pairing a command's input files with the text that the thread gives for them."""

import re
from dataclasses import dataclass, field, replace

from bot.core.failure import Failure
from bot.core.reproduce.flags import Option, group_options, is_flag
from bot.core.reproduce.languages import (
    BINARY,
    BRACES,
    C_FAMILY,
    MIR,
    Language,
    extension_of,
    language_of_file,
    looks_like_cplusplus,
)
from bot.core.reproduce.remarks import says_works
from bot.core.reproduce.sources import Source
from bot.core.reproduce.tools import base_name, tool_for
from bot.core.reproduce.words import PLACEHOLDERS, is_input
from bot.core.reproducer import Stage

_DEFAULT_STEM = "repro"
_UNSAFE_IN_NAME = re.compile(r"^[.+-]++|[^\w.+-]++", re.ASCII)
_LONGEST_NAME = 100
_IN_TREE_TEST = re.compile(
    r"(?:^|/)((?:llvm|mlir|clang|flang|lld|polly|bolt|clang-tools-extra)/test(?:/\w[\w.+-]*+)++)$", re.ASCII
)
# Files that a flag names, and that only the reporter's build can make.
_BUILT_FILE = re.compile(r"(?<![^\s=])\w[\w.+-]{0,100}\.(?:pch|pcm|profdata|so)(?!\S)", re.ASCII)
_BINARY_FORMS = ("bc", "mlirbc")
_EXTENSIONS_BY_X_FLAG = {
    "c": "c",
    "c++": "cpp",
    "objective-c": "m",
    "objective-c++": "mm",
    "cuda": "cu",
    "hlsl": "hlsl",
}
_LOCAL_INCLUDE = re.compile(r'#\s?include "([\w+-][\w.+-]{0,99}+)"', re.ASCII)

_CALLED_INPUT = re.compile(r"(?i)repro|input|test ?case|example|following|program|source|code")
_CALLED_SMALL = re.compile(r"(?i)reduced|minimi[sz]ed|minimal|smaller|simplified")
_CALLED_OTHER = re.compile(r"(?i)\b(?:expected|output|produces|generates|results? in|after|becomes|fix|patch|dump)\b")
_ELISION = re.compile(r"\n[ \t]*+(?:\[?\.\.\.\]?|\u2026)[ \t]*+\n")
_COMPILERS_OWN_CODE = re.compile(
    r"\b(?:dyn_cast|isa|cast)<|llvm_unreachable|\b(?:SDValue|QualType|SourceLocation|OP_REQUIRES|LogicalResult)\b"
)
_SAMPLE_SIZE = 20_000


@dataclass(slots=True)
class Pairing:
    stage: Stage
    files: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    test: str | None = None


def pair_inputs(stage: Stage, sources: list[Source], failure: Failure | None, position: int) -> Pairing:
    """Give the first stage's inputs plain names, and their text where the thread has it."""
    words = _input_words(stage)
    pairing = Pairing(stage)
    usable = [source for source in sources if _is_whole(source)]
    names = {}
    for word in words or [""]:
        source = _named(word, usable) or (_best(word, stage, usable, failure, position) if len(words) <= 1 else None)
        if source:
            names[word] = _name_for(word, stage, source)
            pairing.files[names[word]] = f"{source.text}\n"
            pairing.files |= _included_files(source, usable)
        elif test := _IN_TREE_TEST.search(word[-400:].replace("\\", "/")):
            names[word] = pairing.test = test[1]
        elif not word and (responses := [each[1:] for each in stage.arguments if each.startswith("@")]):
            pairing.missing += map(safe_name, responses)
        elif word or tool_for(stage.tool).reads:
            names[word] = _name_for(word, stage, None)
            pairing.missing.append(names[word])
    pairing.missing += _BUILT_FILE.findall(" ".join(word for word in stage.arguments if word not in names))
    pairing.stage = replace(stage, arguments=_with_names(stage, names))
    return pairing


def safe_name(path: str) -> str:
    """A name that stays in the current folder, and can be taken for neither a flag nor a hidden file."""
    return _UNSAFE_IN_NAME.sub("_", base_name(path)[-_LONGEST_NAME:]) or _DEFAULT_STEM


def _input_words(stage: Stage) -> list[str]:
    options = group_options(stage.arguments)
    words = [option[0] for option in options if is_input(option[0])]
    # `tool - < file` names one input twice.
    return list(dict.fromkeys(word for word in words if word != "-")) or words or _unrecognised_inputs(options)[-1:]


def _unrecognised_inputs(options: list[Option]) -> list[str]:
    """Words with no known extension, unless they may be the value of the flag before them."""
    return [
        word
        for before, (word, *_) in zip([("",), *options], options, strict=False)
        if not is_flag(word)
        and not word.startswith("@")
        and ("." in word or "/" in word or len(before) > 1 or "=" in before[0] or before[0] in ("", "-c", "-S"))
    ]


def _with_names(stage: Stage, names: dict[str, str]) -> tuple[str, ...]:
    arguments: list[str] = []
    for option in group_options(stage.arguments):
        if option[0] in names:
            arguments.append(names[option[0]])
        elif option != ("-",):
            arguments += option
    return (*arguments, names[""]) if "" in names else tuple(arguments)


def _is_whole(source: Source) -> bool:
    return source.language is MIR or not _ELISION.search(f"\n{source.text[:_SAMPLE_SIZE]}\n")


def _named(word: str, sources: list[Source]) -> Source | None:
    name = base_name(word).removesuffix(".txt")
    language = language_of_file(name)
    named = (each for each in sources if each.name == name and each.language in (language, BRACES))
    return next((source for source in named if not _CALLED_OTHER.search(source.caption)), None)


def _best(word: str, stage: Stage, sources: list[Source], failure: Failure | None, position: int) -> Source | None:
    wanted = language_of_file(word)
    reads = tool_for(stage.tool).reads
    fitting = [
        source
        for source in sources
        if source.language in reads and (wanted in (None, source.language) or source.language is BRACES)
    ]
    scored = [(_score(source, failure, position), source) for source in fitting if wanted is not BINARY]
    points, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if points > 0 else None


def _score(source: Source, failure: Failure | None, position: int) -> float:
    """Above zero for a likely input. Of equals, the first wins."""
    sample, caption = source.text[:_SAMPLE_SIZE], source.caption
    is_balanced = source.text.count("{") == source.text.count("}")
    is_fragment = sample.lstrip().startswith("%") and " = type " not in sample and "func" not in sample
    is_compilers_own = _COMPILERS_OWN_CODE.search(sample) or (
        failure and failure.message and len(failure.message) > 12 and failure.message in sample
    )
    is_called_input = _CALLED_INPUT.search(caption) or _CALLED_SMALL.search(caption)
    return (
        2.0
        + 1.0 * bool(_CALLED_INPUT.search(caption))
        + 1.5 * bool(_CALLED_SMALL.search(caption))
        + 1.0 * (source.language is not BRACES)
        + 0.5 * (source.start < position)
        - 1.0 * (not is_balanced)
        - 2.0 * (not source.stands_alone)
        - 1.5 * says_works(caption)
        - 1.5 * bool(_CALLED_OTHER.search(caption) and not is_called_input)
        - 1.0 * (extension_of(source.name or "") in ("h", "hpp"))
        - 4.5 * bool(is_compilers_own and source.language in (C_FAMILY, BRACES))
        - 6.0 * is_fragment
    )


def _name_for(word: str, stage: Stage, source: Source | None) -> str:
    """The reporter's own name where it suits the text, so that their diagnostics still match."""
    if word and word not in PLACEHOLDERS:
        name = safe_name(word)
        if not source:
            return name
        if language_of_file(name) and extension_of(name) not in _BINARY_FORMS:
            return name.removesuffix(".txt")
    language = source.language if source and source.language is not BRACES else _usual_language(stage)
    extension = _c_extension(stage, source) if language is C_FAMILY else language.extensions[0]
    return f"{_DEFAULT_STEM}.{extension}"


def _usual_language(stage: Stage) -> Language:
    if "mir" in stage.arguments or any(word.lstrip("-").startswith("run-pass") for word in stage.arguments):
        return MIR
    return next(iter(tool_for(stage.tool).reads), C_FAMILY)


def _c_extension(stage: Stage, source: Source | None) -> str:
    line = " ".join(stage.arguments)
    if (chosen := re.search(r"(?<!\S)-x ?(\S+)", line)) and chosen[1] in _EXTENSIONS_BY_X_FLAG:
        return _EXTENSIONS_BY_X_FLAG[chosen[1]]
    if "dxc" in stage.tool or "--driver-mode=dxc" in line:
        return "hlsl"
    if standard := re.search(r"-std=(\S+)", line):
        return "cpp" if "++" in standard[1] else "c"
    if source and source.label in ("m", "mm", "cu", "hip", "cl", "hlsl"):
        return source.label
    is_labelled = source and source.label in ("cpp", "c++", "cc", "cxx")
    # Compiler Explorer runs `clang` on C and `clang++` on C++, however the reporter labels the fence.
    trusts_text = "<source>" not in stage.arguments or stage.tool != "clang"
    is_cplusplus = "++" in stage.tool or (
        trusts_text and (is_labelled or (source and looks_like_cplusplus(source.text)))
    )
    return "cpp" if is_cplusplus else "c"


def _included_files(source: Source, sources: list[Source]) -> dict[str, str]:
    included = set(_LOCAL_INCLUDE.findall(source.text, 0, _SAMPLE_SIZE))
    return {
        safe_name(each.name): f"{each.text}\n"
        for each in sources
        if each.name and each.name in included and each != source
    }
