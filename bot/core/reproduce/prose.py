"""Putting a command together where the thread only talks about one."""

import re
from collections.abc import Iterator

from bot.core.invocation import Invocation
from bot.core.invocation.flags import TAKES_VALUE
from bot.core.invocation.languages import BINARY, LLVM_IR, MLIR, PYTHON, language_of_file
from bot.core.invocation.options import is_input, parse_options
from bot.core.invocation.tools import PROJECT_TOOLS, PYTHON_TOOL, find_tool, may_be_compiler, program_name, tool_for
from bot.core.reproduce.generators import only_exports
from bot.core.reproduce.guesses import missing_flags, usual_commands
from bot.core.reproduce.remarks import says_works
from bot.core.reproduce.sources import Source
from bot.core.reproduce.words import read_typed
from bot.core.reproducer import Contrast
from bot.core.text.document import Document
from bot.core.text.excerpts import excerpt

_FLAG = re.compile(r"""-(?<![^\s`("'\[]-)-?(?:O[0-3szg]\b|[A-Za-z][\w+-]{2}|[gSc](?![\w-])|[ZCx] ?\w|p[ =]\w)""")
_MODEL = re.compile(r"(?<![\w.+-])[+-]?+(?!torch\.)(\w[\w+-]{0,100}+(?:\.\d[\w+-]{0,40}+){0,3}\.onnx)(?![\w(]|\.\w)")
_ARGUMENTS = re.compile(rf" {{0,8}}+(?:\S{{1,200}}?\.(?:onnx|mlir) ++)?{_FLAG.pattern}")
_SCRIPT_RUN = re.compile(r"\bpython[\d.]{0,5} [^`\n]{0,400}+")  # Its flags are not the compiler's.
_LISTED_FLAG = re.compile(r" *+(?:[-*]|\d\.) `?-\S++ *+")
_NAME = re.compile(r"[A-Za-z][\w+.-]*+(?<!\.)")
_CLAUSE_END = re.compile(r"[.;!?](?:\s|$)|\n|, (?:but|while|whereas|and)\b|\b(?:but|whereas|however)\b")
_EXCLUDING = re.compile(
    r"(?i)\b(?:without|except|remov\w+|omit\w*|drop\w*|disabl\w+|instead of|unless)\W{1,3}(?:the )?`?$"
)
_OPT_PIPELINE = re.compile(r"(?<![\w-])--?p(?:asses)?[ =][\"']?[a-z]")  # No other tool takes one.
_OPTIMISATION = re.compile(r"--?O[0-3szg]")
_BUILD_FLAG = re.compile(
    r"-D(?:CMAKE|LLVM|MLIR)_|--(?:config|version|verbose|help)\b|\b(?:uname|lsb_release|git|make|ninja) -"
)
_CONFIGURE_FLAG = re.compile(r"--(?:enable|disable|with|prefix|host|build)\b")
_PIPELINE = re.compile(r'mlir_reproducer: \{\s*+pipeline: "([^"\n]++)"')
_LEVEL_WITHOUT_DASH = re.compile(r"(?<=\s)(?=O[0-3]\b)")
_PROSE_SIZE = 6000
_MOST_BLOCKS = 40
_MOST_FLAGS = 12


def pipeline_stage(document: Document, failing_tool: str | None) -> Invocation | None:
    """The pipeline that MLIR's crash reproducer recorded, for the project's own `opt` tool."""
    if not (pipeline := _PIPELINE.search(document.text)):
        return None
    named = (name for name in (failing_tool or "", *_names(document)) if name.endswith("-opt") and find_tool(name))
    tool = next(named, "triton-opt" if "triton" in document.text else "mlir-opt")
    return Invocation(tool, (f"--pass-pipeline={pipeline[1]}",))


def assemble(document: Document, failing_tool: str | None, sources: list[Source]) -> Invocation | None:
    """The tool that the thread names, with the flags that it blames. None unless there are flags or an input."""
    sources = [source for source in sources if source.stands_alone]
    if find_tool(failing_tool or "") is not PYTHON_TOOL and _reads_models(document, failing_tool):
        sources = [source for source in sources if not (source.language is PYTHON and only_exports(source.text))]
    languages = {source.language for source in sources}
    tool = _named_tool(document, failing_tool, sources)
    if PYTHON in languages and (tool is None or languages.isdisjoint(tool_for(tool).reads) or tool == "python"):
        return Invocation("python")
    if tool is None or find_tool(tool) is PYTHON_TOOL:
        return None
    flags = _blamed_flags(document)
    reads = tool_for(tool).reads
    # Bare braces cannot be told to be a whole program, in a language that has such a test.
    has_input = not languages.isdisjoint(reads[:1] if reads and reads[0].whole else reads)
    may_fail_in_parser = tool == failing_tool and reads[:1] == (MLIR,) and "pass" not in document.text.lower()
    lacks_flag = any(missing_flags(flags, source.text) for source in sources)
    if (tool_for(tool).needs_flags and not flags and not may_fail_in_parser) or lacks_flag:
        return None
    # With no input to tie them to, flags in the text may be any program's. A title's, or MLIR's passes, are not.
    named = () if has_input else _named_input(document, tool)
    is_own = bool(flags) and (reads[:1] == (MLIR,) or flags[0] in document.title or bool(named))
    if not has_input and not (is_own and tool == failing_tool):
        return None
    would_link = tool_for(tool).family in ("clang", "flang") and {"-c", "-S", "-fsyntax-only"}.isdisjoint(flags)
    return Invocation(tool, ("-c", *flags, *named) if would_link else (*flags, *named))


def _reads_models(document: Document, failing_tool: str | None) -> bool:
    tools = (failing_tool,) if failing_tool else _names(document)
    return any(BINARY in tool_for(name).reads for name in tools)


def _named_input(document: Document, tool: str) -> tuple[str, ...]:
    """The file that stands among the flags; or the one model that the report names, since none can be pasted."""
    reads = tool_for(tool).reads
    for clause in _clauses(document):
        if (flag := _FLAG.search(clause)) and not clause[: flag.start()].strip(" `") and not says_works(clause):
            (words, *_), _ = read_typed(clause, flag.start(), in_sentence=True)
            if files := [each.flag for each in parse_options(words) if language_of_file(each.flag) in reads]:
                return (files[0],)
    models = dict.fromkeys(_MODEL.findall(excerpt(document.text))) if BINARY in reads else {}
    return tuple(models) if len(models) == 1 else ()


def guess(document: Document, failing_tool: str | None, source: Source) -> Iterator[Invocation]:
    """What to try on a source for which `assemble` has too little."""
    named = [name for name in _names(document) if find_tool(name)]
    tool = failing_tool if failing_tool and find_tool(failing_tool) else next(iter(named), None)
    # Code in a report about clangd or the linker is not enough for the compiler to fail on.
    if tool is None or tool_for(tool).reads:
        yield from usual_commands(document.title, tool, _blamed_flags(document), source)


def stated_contrast(document: Document, stage: Invocation) -> Contrast | None:
    """An optimisation level at which the reporter says that the command works."""
    if not (level := next(filter(_OPTIMISATION.fullmatch, stage.arguments), None)):
        return None
    for clause in _clauses(document):
        others = tuple(dict.fromkeys(_OPTIMISATION.findall(clause)))
        if others and level not in others and says_works(clause):
            return Contrast((level,), others)
    return None


def _prose(document: Document) -> str:
    """The start of the running text, with any code block that holds only flags."""
    blocks = document.blocks[:_MOST_BLOCKS]
    texts = (each.text[:_PROSE_SIZE] for each in blocks if not each.is_code or _ARGUMENTS.match(each.text))
    return _LEVEL_WITHOUT_DASH.sub("-", "\n".join(texts)[:_PROSE_SIZE].replace(" \\\n", " "))


def _clauses(document: Document) -> Iterator[str]:
    prose = _SCRIPT_RUN.sub(lambda run: "" if ".py " in run[0] else run[0], _prose(document))
    return (clause for clause in _CLAUSE_END.split(prose) if "-" in clause)


def _names(document: Document) -> Iterator[str]:
    return (program_name(name.lower()) for name in _NAME.findall(_prose(document)))


def _named_tool(document: Document, failing_tool: str | None, sources: list[Source]) -> str | None:
    if failing_tool and find_tool(failing_tool):
        if find_tool(failing_tool) is PYTHON_TOOL:
            return "python"
        # rustdoc's failures are printed as rustc's.
        return "rustdoc" if failing_tool == "rustc" and "rustdoc" in document.title.lower() else failing_tool
    if failing_tool:
        # An unknown program may be the reporter's own, and not a compiler at all.
        return failing_tool if may_be_compiler(failing_tool) and any(s.language is MLIR for s in sources) else None
    languages = {source.language for source in sources}
    names = list(dict.fromkeys(_names(document))) if languages else []
    tools = [name for name in names if find_tool(name)] + [PROJECT_TOOLS[n] for n in names if n in PROJECT_TOOLS]
    if not tools and LLVM_IR in languages and _OPT_PIPELINE.search(_prose(document)):
        return "opt"
    # Code in a report about clangd or the linker is not enough for the compiler to fail on.
    if tools and not tool_for(tools[0]).reads:
        return None
    return next((tool for tool in tools if not languages.isdisjoint(tool_for(tool).reads)), None)


def _blamed_flags(document: Document) -> tuple[str, ...]:
    """The flags in the title and in the first sentence or list that has any, leaving out those said to work."""
    title = _LEVEL_WITHOUT_DASH.sub("-", document.title)
    is_configured = "configure" in document.text
    found: dict[str, tuple[str, ...]] = {}
    has_sentence = False
    for clause in _clauses(document):
        if has_sentence and not _LISTED_FLAG.fullmatch(clause):
            break
        if says_works(clause) or _BUILD_FLAG.search(clause):
            continue
        options = [each for each in _options(clause) if not (is_configured and _CONFIGURE_FLAG.match(each[0]))]
        for option in options:
            found.setdefault("-O" if _OPTIMISATION.fullmatch(option[0]) else " ".join(option).lstrip("-"), option)
        has_sentence |= bool(options) and clause not in title
    return tuple(word for option in list(found.values())[:_MOST_FLAGS] for word in option)


def _options(clause: str) -> Iterator[tuple[str, ...]]:
    position = 0
    while flag := _FLAG.search(clause, position):
        (words, *_), end = read_typed(clause, flag.start(), in_sentence=True)
        position = max(end, flag.end())
        if _EXCLUDING.search(clause[max(flag.start() - 30, 0) : flag.start()]):
            continue
        for option in parse_options(words):
            if TAKES_VALUE.fullmatch(option.flag):
                yield from [option.words] if option.value is not None else []
            elif option.flag.startswith("-") and not is_input(option.flag):
                # In a sentence, the word after a short flag is seldom its value: `-O2 x86_64`.
                has_value = option.flag.startswith("--") and not _OPTIMISATION.fullmatch(option.flag)
                yield option.words if has_value else option.words[:1]
