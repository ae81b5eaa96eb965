"""Whether the input is one that the compiler should accept."""

import re
from collections.abc import Sequence
from enum import StrEnum

from bot.core.failures.failure import Failure
from bot.core.invocation.flags import is_flag
from bot.core.reproducer import Reproducer
from bot.core.runs import Doubt
from bot.core.runs.results import Result
from bot.core.text.document import Document
from bot.core.text.excerpts import opening
from bot.core.text.patterns import Pattern

SOURCE_ERROR = re.compile(r":\d++:\d++: (?:fatal )?error: ([^\n]*+)")
# These blame the machine, the flags or the paste, and not what the reporter compiled.
_NOT_ITS_FAULT = Pattern(
    r"file not found|module '[^']*' not found|Cannot (?:read|parse) module file|undeclared identifier 'std'"
    r'|/include/\S+: error: "'  # A header's own `#error`.
    r"|catalyst_module:"  # That build ignores the options for parsing.
)
# Clang and LLVM get this far only with an input that they have accepted.
_ACCEPTED = Pattern(r"(?m)^\d+\.\s+(?:Running pass|Optimizer|Code generation|Per-file LLVM IR generation)")
_PAST_FRONT_END = Pattern(r"^(?:Optimizer|Code generation)|SelectionDAG|PassManager::run|mitBackendOutput")
_IR_SUFFIXES = (".ll", ".mir", ".mlir")
_READER = Pattern(r"LLParser|LLLexer|AutoUpgrade|AsmParser/|OperationParser|parse(?:Asm)?SourceFile")
_READING_FLAGS = frozenset({"S", "o", "disable-output", "split-input-file", "allow-unregistered-dialect"})
_INLINE_ASSEMBLY = Pattern(r"\b(?:asm|__asm(?:__)?)\b")
_IN_ASSEMBLY = Pattern(r"(?i:inline ?asm|\bconstraint)|EmitAsm|AsmOperand|AsmParser|lib/MC/|\bMC[A-Z]")
_INPUT = r"(?:c(?:\+\+)? |llvm |inline )?(?:code|input|program|source|ir|asm|assembly|test ?case|example|snippet)"
_WRONG = r"(?:invalid|malformed|ill-formed|erroneous)"
# Not what a pass makes of it: "creates invalid code".
_CALLED_INVALID = Pattern(
    rf"(?i)\b(?:on|following|this|for|given|with) (?:an? )?{_WRONG} {_INPUT}\b|crash.on.invalid"
    rf"|\b(?:this|the) {_INPUT} (?:above |below )?is (?:\w+ly |indeed )?{_WRONG}"
)
_CALLED_VALID = Pattern(
    rf"(?i)\b(?:on|following|this) (?:valid|well-formed) {_INPUT}\b|crash.on.valid"
    rf"|(?:\n|\. )(?:this|the) {_INPUT} (?:above |below )?is (?:valid|well-formed)"
)


class Validity(StrEnum):
    VALID = "valid"
    INVALID = "invalid"


def stated_validity(document: Document) -> Validity | None:
    """What the reporter calls the input. It proves nothing, but runs that say otherwise are not believed."""
    words = f"{document.title}\n{opening(document, code=False)}"
    is_valid, is_invalid = _CALLED_VALID.occurs_in(words), _CALLED_INVALID.occurs_in(words)
    return None if is_valid == is_invalid else Validity.VALID if is_valid else Validity.INVALID


def validity_of(results: Sequence[Result]) -> Validity | None:
    """From the runs of one candidate. The newest build that tells is believed, as it knows most of the language."""
    newest_first = sorted(results, key=lambda result: result.run.build.order, reverse=True)
    told = list(filter(None, map(_told_by, newest_first)))
    # The syntax of IR changes, so what a later release cannot read was valid in its day.
    is_ir = any(_is_ir(result.run.reproducer) for result in results[:1])
    return Validity.VALID if is_ir and Validity.VALID in told else next(iter(told), None)


def founded_validity(reported: Failure, candidate: Reproducer, results: Sequence[Result]) -> Validity | None:
    """What the runs of this candidate tell, unless the way in which it fails casts doubt on that."""
    validity = validity_of(results)
    failures = [reported, *(each.failure for each in results if each.failure and each.has_crashed)]
    is_ir = _is_ir(candidate)
    fails_when_read = is_ir and (_only_reads(candidate) or any(map(_is_in_reader, failures)))
    if validity is Validity.VALID:
        if fails_when_read or candidate.stages[0].tool == "llvm-mc":  # A build that lacks the check reads anything.
            return validity_of([each for each in results if each.run.build.has_assertions])
        return None if _blames_assembly(candidate, failures) else validity
    if validity is None or _was_accepted(reported):
        return None
    return validity if not is_ir or _is_refused_since(results, fails_when_read) else None


def _is_ir(reproducer: Reproducer) -> bool:
    return any(name.endswith(_IR_SUFFIXES) for name in reproducer.files)


def _only_reads(candidate: Reproducer) -> bool:
    """An optimiser that is given no pass."""
    stage, *later = candidate.stages
    flags = {each.name for each in stage.options if is_flag(each.flag)}
    return not later and stage.tool.endswith(("opt", "llvm-as")) and flags <= _READING_FLAGS


def _is_in_reader(failure: Failure) -> bool:
    return not failure.passes and _READER.occurs_in(_places(failure))


def _is_refused_since(results: Sequence[Result], fails_when_read: bool) -> bool:
    """An earlier release may only lack the syntax. If none crashes, what a pass failed on was pasted badly."""
    crashes = [each.run.build.order for each in results if each.has_crashed]
    if not crashes:
        return fails_when_read
    return any(_told_by(each) is Validity.INVALID and each.run.build.order >= min(crashes) for each in results)


def _blames_assembly(candidate: Reproducer, failures: Sequence[Failure]) -> bool:
    """Inline assembly and its constraints pass the front end and the verifier unread."""
    has_assembly = any(map(_INLINE_ASSEMBLY.occurs_in, candidate.files.values()))
    return has_assembly and any(_IN_ASSEMBLY.occurs_in(f"{each.message} {_places(each)}") for each in failures)


def _places(failure: Failure) -> str:
    return " ".join(filter(None, (failure.file, *(frame.function for frame in failure.frames))))


def _was_accepted(reported: Failure) -> bool:
    """Whether the reporter's own compiler got past the front end. Then an error here is the paste's, or the flags'."""
    places = (*reported.context, *(frame.function or "" for frame in reported.frames))
    return bool(reported.passes) or any(map(_PAST_FRONT_END.occurs_in, places))


def is_rejection(result: Result) -> bool:
    return result.run.doubt is Doubt.REJECTED and _blames_input(result.run.output)


def _told_by(result: Result) -> Validity | None:
    run = result.run
    if run.build.runs_scripts:
        return None
    if run.exit_code == 0:
        return Validity.VALID if run.doubt in (None, Doubt.PARTIAL, Doubt.IGNORED) else None
    if run.doubt in (None, Doubt.CURSORY, Doubt.INTERMITTENT) and "Stack dump" in run.output:
        if _blames_input(run.output):
            return Validity.INVALID
        return Validity.VALID if _ACCEPTED.occurs_in(run.output) else None
    return Validity.INVALID if is_rejection(result) else None


def _blames_input(output: str) -> bool:
    return SOURCE_ERROR.search(output) is not None and not _NOT_ITS_FAULT.occurs_in(output)
