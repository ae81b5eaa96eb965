"""Pairing a command's input files with the text that the thread gives for them."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from bot.core.failures.failure import Failure
from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation, languages
from bot.core.invocation.flags import is_flag
from bot.core.invocation.options import PLACEHOLDERS, Option, is_input, spell
from bot.core.invocation.tools import tool_for
from bot.core.reproduce.source_choice import included_sources, named_source, rank_sources, without_elisions
from bot.core.reproduce.sources import Source
from bot.core.reproducer import Reproducer

_DEFAULT_STEM = "repro"
_UNSAFE_IN_NAME = re.compile(r"^[.+-]++|[^\w.+-]++", re.ASCII)
_LONGEST_NAME = 100
_LONGEST_PATH = 400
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


def pair_inputs(
    stage: Invocation, sources: list[Source], failure: Failure | None, made: Collection[str] = ()
) -> Iterator[Reproducer]:
    """The stage with each text that its input may be, likeliest first. Several inputs are paired only by name.

    `made` are the files that earlier steps write.
    """
    given = _input_words(stage) or [""]
    if not (words := [word for word in given if word not in made]):
        yield _paired(stage, {}, sources, made)
        return
    sources = without_elisions(sources)
    named = {word: named_source(word, sources) for word in words}
    word, *more = words
    # Code beside a failing test of the tree is an excerpt of it, or its output.
    is_open = not more and not (failure and failure.test and _in_tree_test(word))
    likely = rank_sources(word, tool_for(stage.tool), sources, failure) if is_open else []
    if (own := named[word]) and not own.is_authors and likely and likely[0].is_authors:
        named[word] = likely[0]
    if named[word] or not likely:
        yield _paired(stage, named, sources, made)
    yield from (_paired(stage, {word: source}, sources, made) for source in likely if source is not named[word])


def _paired(
    stage: Invocation, inputs: Mapping[str, Source | None], sources: list[Source], made: Collection[str]
) -> Reproducer:
    """Give the stage's inputs plain names, and their text where the thread has it."""
    names: dict[str, str] = {}
    files: dict[str, str] = {}
    binaries: dict[str, str] = {}
    missing: list[str] = []
    test = None
    for word, source in inputs.items():
        if source and source.is_binary:
            names[word] = safe_name(source.name or "")
            binaries[names[word]] = source.text
        elif source:
            names[word] = _name_for(word, stage, source)
            files[names[word]] = f"{source.text}\n"
            files |= {safe_name(each.name or ""): f"{each.text}\n" for each in included_sources(source, sources)}
        elif path := _in_tree_test(word):
            names[word] = test = path
        elif not word and (responses := [each[1:] for each in stage.arguments if each.startswith("@")]):
            missing += map(safe_name, responses)
        elif word or tool_for(stage.tool).reads:
            names[word] = _name_for(word, stage, None)
            missing.append(names[word].partition("::")[0])
    missing += _BUILT_FILE.findall(" ".join(word for word in stage.arguments if word not in names))
    stage = replace(stage, arguments=_with_names(stage, names))
    still_missing = tuple(name for name in dict.fromkeys(missing) if name not in made)
    return Reproducer((stage,), files, still_missing, test=test, binaries=binaries)


def _in_tree_test(path: str) -> str | None:
    found = _IN_TREE_TEST.search(path[-_LONGEST_PATH:].replace("\\", "/"))
    return found[1] if found else None


def safe_name(path: str) -> str:
    """A name that stays in the current folder, and can be taken for neither a flag nor a hidden file."""
    return _UNSAFE_IN_NAME.sub("_", base_name(path)[-_LONGEST_NAME:]) or _DEFAULT_STEM


def _input_words(stage: Invocation) -> list[str]:
    plain = [option.flag for option in stage.options if not is_flag(option.flag) and not option.flag.startswith("@")]
    words = list(dict.fromkeys(filter(is_input, plain)))
    # `tool - < file` names one input twice.
    return [word for word in words if word != "-"] or words or plain[-1:]


def _with_names(stage: Invocation, names: dict[str, str]) -> tuple[str, ...]:
    named = (Option(names[each.flag]) if each.flag in names else each for each in stage.options)
    arguments = spell(option for option in named if option.flag != "-")
    return (*arguments, names[""]) if "" in names else arguments


def _name_for(word: str, stage: Invocation, source: Source | None) -> str:
    """The reporter's own name where it suits the text, so that their diagnostics still match."""
    if word and word not in PLACEHOLDERS:
        path, mark, test = word.partition("::")  # pytest names one test of a file in this way.
        name = safe_name(path)
        if not source:
            return name + mark + test
        if languages.language_of_file(name) and languages.extension_of(name) not in _BINARY_FORMS:
            return name.removesuffix(".txt")
    language = source.language if source and source.language is not languages.BRACES else _usual_language(stage)
    extension = _c_extension(stage, source) if language is languages.C_FAMILY else language.extensions[0]
    return f"{_DEFAULT_STEM}.{extension}"


def _usual_language(stage: Invocation) -> languages.Language:
    if "mir" in stage.arguments or any(word.lstrip("-").startswith("run-pass") for word in stage.arguments):
        return languages.MIR
    return next(iter(tool_for(stage.tool).reads), languages.C_FAMILY)


def _c_extension(stage: Invocation, source: Source | None) -> str:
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
    is_cplusplus = trusts_text and (is_labelled or (source and languages.looks_like_cplusplus(source.text)))
    return "cpp" if "++" in stage.tool or is_cplusplus else "c"
