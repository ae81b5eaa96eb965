"""A verdict as the JSON object that `--json` prints."""

from typing import Any

from bot.core.comment import render_comment
from bot.core.failures.failure import Failure
from bot.core.pipeline import Verdict
from bot.core.reproduce import command_line
from bot.core.reproducer import Reproducer, Status
from bot.core.verdict import Match, Relation


def as_json(verdict: Verdict) -> dict[str, Any]:
    reading = verdict.reading
    return {
        "failure": _failure(reading.failure) if reading.failure else None,
        "other_failures": [_failure(failure) for failure in reading.failures[1:]],
        "components": [{"name": each.name, "evidence": list(each.evidence)} for each in reading.components],
        "labels": [
            {"name": label.name, "confidence": round(label.confidence, 4), "apply": label.apply, "reason": label.reason}
            for label in verdict.labels
        ],
        "duplicates": [_match(match) for match in verdict.matches],
        "reproduce": _reproducer(reading.reproducer) if reading.reproducer else None,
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
    }


def _reproducer(reproducer: Reproducer) -> dict[str, Any]:
    run = reproducer.run
    return {
        "command": command_line(reproducer),
        "files": dict(reproducer.files),
        "status": (run.status if run else Status.NOT_RUN).value,
        "versions": {version: outcome.value for version, outcome in run.versions.items()} if run else {},
        "missing_files": list(reproducer.missing_files),
        "assembled": reproducer.assembled,
    }
