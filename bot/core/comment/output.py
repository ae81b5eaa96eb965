"""A verdict as the JSON object that `--json` prints."""

from typing import Any

from bot.core.comment import render_comment
from bot.core.comment.steps import defused
from bot.core.failures.failure import Failure
from bot.core.pipeline import Verdict
from bot.core.reproduce import command_line
from bot.core.runs import Build
from bot.core.runs.dating import by_release
from bot.core.runs.reproduction import Reproduction
from bot.core.verdict import Match, Relation


def as_json(verdict: Verdict) -> dict[str, Any]:
    reading = verdict.reading
    return {
        "failure": _failure(reading.failure) if reading.failure else None,
        "failure_is_from_run": reading.untraced is not None,
        "other_failures": [_failure(failure) for failure in reading.failures[1:]],
        "components": [{"name": each.name, "evidence": list(each.evidence)} for each in reading.components],
        "labels": [
            {"name": label.name, "confidence": round(label.confidence, 4), "apply": label.apply, "reason": label.reason}
            for label in verdict.labels
        ],
        "duplicates": [_match(match) for match in verdict.matches],
        "reproduce": reproduction_json(reading.reproduction) if reading.reproduction else None,
        "comment": render_comment(verdict),
    }


def _failure(failure: Failure) -> dict[str, Any]:
    return {
        "kind": failure.kind.value,
        "message": failure.message,
        "file": failure.file,
        "line": failure.line,
        "tool": failure.tool,
        "frames": [
            {
                "function": each.function,
                "file": each.file,
                "line": each.line,
                "module": each.module,
                "offset": each.offset,
            }
            for each in failure.frames
        ],
        "signature": failure.signature,
        "passes": list(failure.passes),
        "version": failure.version,
        "sightings": failure.sightings,
    }


def _match(match: Match) -> dict[str, Any]:
    return {
        "number": match.number,
        "score": round(match.score, 4),
        "likely": match.relation is Relation.LIKELY,
        "reasons": list(match.reasons),
        "relation": match.relation.value,
        "repository": match.repository,
        "proved": match.is_proved,
    }


def reproduction_json(reproduction: Reproduction) -> dict[str, Any]:
    reproducer, run, other = reproduction.reproducer, reproduction.run, reproduction.different_failure
    has_failed = reproduction.has_failed
    return {
        "command": command_line(reproducer if has_failed else defused(reproducer)),
        "files": dict(reproducer.files),
        "status": reproduction.status.value,
        "build": _build(run.build) if run and has_failed else None,
        "versions": {release: outcome.value for release, outcome in by_release(reproduction.outcomes).items()},
        "since": reproduction.dating.since,
        "fixed_in": reproduction.dating.fixed_in,
        "input": reproduction.validity and reproduction.validity.value,
        "builds": [_build(build) | {"outcome": outcome.value} for build, outcome in reproduction.outcomes.items()],
        "different_failure": _failure(other) if other else None,
        "inconclusive": reproduction.doubt,
        "missing_files": list(reproducer.missing_files),
        "assembled": reproducer.assembled,
    }


def _build(build: Build) -> dict[str, Any]:
    return {"version": build.version, "assertions": build.has_assertions, "folder": build.folder}
