"""A confirmed failure as a regression test for LLVM's `lit`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import count

from bot.core.errors import UserError
from bot.core.failures.failure import Failure
from bot.core.invocation.options import matches
from bot.core.invocation.tools import PYTHON_TOOL, find_tool
from bot.core.lit.commands import spell_command
from bot.core.lit.places import folder_for, requirements
from bot.core.lit.suites import Suite, conventions
from bot.core.pipeline import Reading
from bot.core.reproducer import Reproducer
from bot.core.runs import Run
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import SIGNAL_BASE, Outcome, result_of
from bot.core.runs.validity import Validity

INPUTS = "Inputs"  # The folder beside a test in which lit looks for no tests.
_DIRECTIVE = re.compile(r"(?:RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|(?:RE)?DEFINE):|END\.")
_COMMENT_LINE = re.compile(r"^[ \t]*+(?://|[;!]|#[ \t]*+(?=[A-Z]))[^\n]*+", re.MULTILINE)
_PART_SEPARATOR = re.compile(r"^(?:[^\n]|//)--- ", re.MULTILINE)  # As split-file reads it.
_NOT_CONFIRMED = {
    Status.NOT_RUN: "the reproducer has not been run",
    Status.CRASHED: "the reproducer crashes, but that is not confirmed to be this bug",
    Status.NOT_REPRODUCED: "no run has shown the reported failure",
}


class NoLitTestError(UserError):
    """Its text completes "There is no regression test, because ..."."""


class Expectation(Enum):
    """What a compiler with the fix does. The values are shown."""

    SUCCESS = "It passes once the command succeeds."
    ERROR = "The input is invalid, so it passes on an ordinary error and fails on a crash."
    EITHER = (
        "No run tells whether the fix will accept the input or report an error, so it passes on either. "
        "Keep the half that the fix calls for."
    )


@dataclass(frozen=True, slots=True)
class LitTest:
    name: str
    text: str
    expectation: Expectation
    folder: str | None  # From the root of the project's tree.
    inputs: Mapping[str, str]  # The binary files that it needs in `INPUTS`, in Base64.


def lit_test(reading: Reading) -> LitTest:
    """Raises `NoLitTestError`."""
    reproduction, reported = reading.reproduction, reading.reported_failure
    if not (reported and reproduction):
        raise NoLitTestError("the report has no reproducer" if reported else "the report shows no failure")
    reproducer, run = reproduction.reproducer, reproduction.run
    if find_tool(reproducer.stages[0].tool) is PYTHON_TOOL:
        raise NoLitTestError("the reproducer is a Python script, and lit tests are made only for a compiler's input")
    if not (run and reproduction.status is Status.CONFIRMED):
        raise NoLitTestError(_NOT_CONFIRMED[reproduction.status])
    result = result_of(run, reported)
    failure = result.failure or reported
    suite = conventions().suite_with({command.tool for command in (*reproducer.steps, *reproducer.stages)})
    expectation = _expectation(suite, reproduction, run) if result.is_crash else Expectation.SUCCESS
    required = requirements(suite, reproduction, failure)
    extension, text = _file(suite, reproducer, expectation, required)
    folder = folder_for(suite, reproducer, failure, next((each.name for each in reading.components), None))
    return LitTest(_name(failure, extension, result.is_crash), text, expectation, folder, reproducer.binaries)


def _name(failure: Failure, extension: str, is_crash: bool) -> str:
    """The signature keeps two tests in one folder apart."""
    return f"{'crash' if is_crash else 'error'}-{failure.signature[-6:]}.{extension}"


def _expectation(suite: Suite, reproduction: Reproduction, crash: Run) -> Expectation:
    outcomes = reproduction.outcomes.items()
    passes_later = any(outcome is Outcome.PASSES and build.order > crash.build.order for build, outcome in outcomes)
    if reproduction.validity is Validity.VALID and (passes_later or not suite.may_refuse):
        return Expectation.SUCCESS
    is_told_apart = crash.exit_code > SIGNAL_BASE or any(sign in crash.output for sign in conventions().crash_signs)
    if reproduction.validity is not Validity.INVALID:
        return Expectation.EITHER if is_told_apart else Expectation.SUCCESS
    if not is_told_apart:
        raise NoLitTestError("the input is invalid, and a test could not tell this failure from an ordinary error")
    return Expectation.ERROR


def _file(suite: Suite, reproducer: Reproducer, expectation: Expectation, required: list[str]) -> tuple[str, str]:
    """Its extension and its text."""
    files = {name: _without_directives(text) for name, text in reproducer.files.items()}
    paths = {name: f"%S/{INPUTS}/{name}" for name in reproducer.binaries}
    first = next(iter(files), "")
    extension = conventions().usual_extension(first)
    is_own_input = extension in suite.extensions and _may_be_own_input(reproducer)
    extension = extension if extension in suite.extensions else suite.extensions[0]
    marker = conventions().marker(extension)
    if is_own_input:
        setup, body = [], files[first]
        paths[first] = "%s"
    elif any(map(_PART_SEPARATOR.search, files.values())):
        raise NoLitTestError("the input has a line at which split-file would cut it")
    else:
        setup = [f"RUN: rm -rf %t && {'split-file %s' if files else 'mkdir'} %t && cd %t"]
        body = "".join(f"{marker}--- {name}\n{text}" for name, text in files.items())
    header = [f"REQUIRES: {', '.join(required)}"] if required else []
    header += [*setup, *(f"RUN: {spell_command(step, paths)}" for step in reproducer.steps)]
    header += _checked_pipe(reproducer, paths, expectation, body)
    # A label or a string cannot be changed as a comment can, so lit must stop reading before it.
    header += ["END."] if _DIRECTIVE.search(body) else []
    return extension, "".join(f"{marker} {line}\n" for line in header) + (f"\n{body}" if body else "")


def _without_directives(text: str) -> str:
    """The scripts that update a test's checks run its RUN lines too, even those after `END.`."""
    text = _COMMENT_LINE.sub(lambda line: _DIRECTIVE.sub(lambda word: word[0].lower(), line[0]), text)
    return text.removesuffix("\n") + "\n"


def _may_be_own_input(reproducer: Reproducer) -> bool:
    """Whether there is one input, and neither its name nor its first line matters."""
    if reproducer.steps or len(reproducer.files) != 1:
        return False
    [(name, text)] = reproducer.files.items()
    words = [word for stage in reproducer.stages for word in stage.arguments if word != name]
    is_named = f'include "{name}"' in text or any(name in word for word in words)
    is_commentless = text.startswith(("\ufeff", "#!")) or any(matches(w, conventions().need_own_file) for w in words)
    return not (is_named or is_commentless)


def _checked_pipe(
    reproducer: Reproducer, paths: Mapping[str, str], expectation: Expectation, body: str
) -> Iterator[str]:
    *earlier, last = reproducer.stages

    def pipe(*, fails: bool) -> str:
        stages = (spell_command(stage, paths) for stage in earlier)
        return " | ".join((*stages, spell_command(last, paths, is_last=True, fails=fails)))

    if expectation is Expectation.SUCCESS:
        yield f"RUN: {pipe(fails=False)}"
        return
    if expectation is Expectation.EITHER:
        yield f"RUN: {pipe(fails=False)} || \\"
    # The input's own checks are not this test's.
    prefix = next(name for name in (f"DIAG{number}" if number else "CHECK" for number in count()) if name not in body)
    own_prefix = "" if prefix == "CHECK" else f" --check-prefix={prefix}"
    signs = "|".join(conventions().crash_signs)
    yield f"RUN: {pipe(fails=True)} 2>&1 | FileCheck %s{own_prefix} \\"
    yield f"RUN:   --implicit-check-not='{{{{{signs}}}}}'"
    yield f"{prefix}: error:"
