"""What a test needs of a build, and where in the tree it belongs."""

import re

from bot.core.failures.compare import COMPILED_OUT
from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.options import matches
from bot.core.lit.suites import Suite, conventions
from bot.core.profiles import load_profile
from bot.core.reduce.options import Parts
from bot.core.reduce.pass_pipelines import Pass
from bot.core.reproducer import Reproducer
from bot.core.runs.reproduction import Reproduction
from bot.core.runs.results import Outcome

_TRIPLE = re.compile(r'^[ \t]*+target triple *+= *+"([^"\n]++)"', re.MULTILINE)
_TARGET_OPTIONS = ("mtriple", "triple", "target", "march", "arch")  # The first that names a target counts.
_PASS_NAME = re.compile(r"[a-z][a-z0-9-]{1,60}+")


def target_of(reproducer: Reproducer) -> str | None:
    """The folder's name for the target that the commands or the IR name."""
    named = []
    for command in (*reversed(reproducer.stages), *reproducer.steps):
        # To a driver, `-march` is only a processor.
        names = [name for name in _TARGET_OPTIONS if name != "march" or not command.rules.actions]
        named += [option.value or "" for name in names for option in command.named(name)]
    named += (triple for text in reproducer.files.values() for triple in _TRIPLE.findall(text))
    areas = (load_profile("llvm").targets.get(name.partition("-")[0]) for name in named)
    return next((conventions().targets.get(area.name) for area in areas if area), None)


def requirements(suite: Suite, reproduction: Reproduction, failure: Failure) -> list[str]:
    """Only features that the suite defines: with any other, lit would never run the test."""
    reproducer = reproduction.reproducer
    commands = (*reproducer.steps, *reproducer.stages)
    failing = (build for build, outcome in reproduction.outcomes.items() if outcome is Outcome.FAILS)
    options = (option.forwarded.name for command in commands for option in command.options)
    needs_assertions = (failure.kind in COMPILED_OUT and all(build.has_assertions for build in failing)) or any(
        name in conventions().need_assertions for name in options
    )
    target = None if all(command.named("fsyntax-only") for command in commands) else target_of(reproducer)
    return list(filter(None, (suite.asserts * needs_assertions, target and suite.target.format(target.lower()))))


def failing_pass(command: Invocation, failure: Failure) -> str | None:
    """The command's only one, or else the one that was running."""
    only = _only_pass(command) if command.rules.pipeline else None
    return only or next((name.partition("<")[0] for name in failure.passes), None)


def _only_pass(command: Invocation) -> str | None:
    parts, rules = Parts(command).all, command.rules
    names = [part.name for part in parts if isinstance(part, Pass)]
    if not names and rules.driver == "mlir":  # There a pass is a flag, and any flag that the rules do not know is one.
        flags = (part.name for part in parts if not isinstance(part, Pass) and part.flag.startswith("-"))
        names = [name for name in flags if name and not matches(name, (*rules.parsing, *rules.inert, "mlir-print-*"))]
    found = _PASS_NAME.match(names[0]) if len(names) == 1 else None
    return found[0] if found else None


def folder_for(suite: Suite, reproducer: Reproducer, failure: Failure, component: str | None) -> str | None:
    command = reproducer.stages[-1]
    facts = {
        "tools": command.tool,
        "passes": failing_pass(command, failure),
        "components": component,
        "extensions": conventions().usual_extension(next(iter(reproducer.files), "")),
    }
    for row in suite.places:
        if all(fact and matches(fact, row[key].split("|")) for key, fact in facts.items() if key in row):
            folder, target = row.get("folder"), target_of(reproducer)
            if not folder or ("{target}" in folder and not target):
                return None
            return f"{suite.root}/{folder.format(target=target)}"
    return None
