"""The bot's comments, as Markdown. Each depends on the verdict alone, since any change of text edits the comment."""

from dataclasses import replace
from urllib.parse import unquote

from bot.core.comment.markup import code, listing, prose
from bot.core.comment.matches import match_lines
from bot.core.comment.runs import finding_line, is_informative
from bot.core.comment.steps import NOT_READ, reproduce_section
from bot.core.comment.summary import describe, excerpt, headline
from bot.core.labels.crashes import PLAIN_REASONS
from bot.core.pipeline import Reading, Verdict
from bot.core.reproduce.gaps import Gaps
from bot.core.verdict import Label, Relation

__all__ = ["code", "render_comment", "render_evidence", "render_no_failure", "says_labelled"]

_SURE_MATCHES = {Relation.LIKELY: 2, Relation.RECURRENCE: 1}
_UNSURE_MATCHES = {Relation.RELATED: 1}  # Only where there is no sure one.
_ASKED_MATCHES = dict.fromkeys(Relation, 10)
_MOST_SHOWN = 3
_MOST_SUGGESTED = 2
_MOST_ON_REQUEST = 5
_MOST_AS_EVIDENCE = 10
_SUGGESTED = "Suggested label:"
_BECAUSE = " because "
_HELP = "Wrong? `/triage help`"


def render_comment(verdict: Verdict, *, asked: bool = False) -> str | None:
    """The triage comment, or None for silence. Unless asked, the bot does not speak just to repeat the title."""
    reading = verdict.reading
    if not (failure := reading.failure):
        return None
    if verdict.finding or any(match.relation is Relation.LIKELY for match in verdict.matches):
        # Whatever this report lacks, a run has made up for it, or the earlier one is where the work goes on.
        reading = replace(reading, gaps=replace(reading.gaps, input=False, version=False, symbols=False))
    sure, unsure = (match_lines(verdict.matches, most, _MOST_SHOWN) for most in (_SURE_MATCHES, _UNSURE_MATCHES))
    gaps = reading.gaps
    shown = reading.reproduction
    steps = reproduce_section(shown, gaps, asked=asked, is_public=verdict.is_public) if shown else None
    findings = _paragraphs(_lines(*(sure or unsure)), steps)
    has_finding = shown is not None and steps is not None and is_informative(shown)
    # A request for the version alone is not worth an e-mail to everybody.
    is_news = verdict.finding or sure or unsure or has_finding or gaps.input or gaps.symbols
    has_trace = sum(bool(frame.function) for frame in failure.frames) > 1 and not reading.is_told_by_title
    saves_reading = steps or has_trace or gaps.unread_files or any(map(_is_mentioned, verdict.labels))
    if not (asked or is_news or (saves_reading and not verdict.news_only)):
        return None
    summary = _lines(headline(verdict, failure), excerpt(failure))
    return _paragraphs(
        _finding(verdict), summary, findings, _lines(_unread(gaps, steps), _request(reading)), _footer(verdict.labels)
    )


def render_no_failure(verdict: Verdict) -> str:
    """The answer to `/triage` on an issue that shows no failure."""
    return _paragraphs(
        "No crash, assertion or compiler failure was found in this issue.",
        _unread(verdict.reading.gaps),
        _lines(*match_lines(verdict.matches, _ASKED_MATCHES, _MOST_ON_REQUEST)) or "No similar issue was found either.",
        _footer(verdict.labels),
    )


def render_evidence(verdict: Verdict) -> str:
    """The answer to `/triage explain`: all that the verdict rests on."""
    reading = verdict.reading
    components = [
        f"{code(component.name)} because {'; '.join(map(prose, component.evidence[:_MOST_SHOWN]))}"
        for component in reading.components[:_MOST_ON_REQUEST]
    ]
    labels = [
        f"{code(label.name)}, {label.confidence:.0%} sure, {_fate(label)}: {prose(label.reason)}"
        for label in verdict.labels[:_MOST_ON_REQUEST]
    ]
    return _paragraphs(
        *_failure_evidence(verdict),
        _section("Components", components),
        _section("Labels", labels),
        _section("Matches", match_lines(verdict.matches, _ASKED_MATCHES, _MOST_AS_EVIDENCE)),
        _unread(reading.gaps),
        f"<sub>Read with the {code(reading.profile)} profile. {_HELP}</sub>",
    )


def _failure_evidence(verdict: Verdict) -> list[str | None]:
    reading = verdict.reading
    if not (failure := reading.failure):
        return ["No failure was found."]
    facts = {
        "Signature": failure.signature,
        "Tool": failure.tool,
        "Version": failure.version or failure.commit,
        "Target": failure.target,
        "Running pass": next(iter(failure.passes), None),
        "Test": failure.test,
        "Against the run": reading.assessed and ", ".join(reading.assessed.reasons),
    }
    return [
        _lines(headline(verdict, failure), excerpt(failure, _MOST_AS_EVIDENCE)),
        _lines(*(f"- {name}: {code(value)}" for name, value in facts.items() if value)),
        _section("Other failures in the thread", [describe(other) for other in reading.failures[1:_MOST_ON_REQUEST]]),
    ]


def _finding(verdict: Verdict) -> str | None:
    footprint = verdict.reading.assessed and verdict.reading.assessed.footprint
    return finding_line(verdict.finding, footprint.standing) if verdict.finding and footprint else None


def _is_mentioned(label: Label) -> bool:
    return label.suggest and not (label.apply or label.tentative)


def _fate(label: Label) -> str:
    return "applied" if label.apply else "suggested" if label.suggest else "not used"


def _unread(gaps: Gaps, steps: str | None = None) -> str | None:
    """Leaves out those of which the steps have said it."""
    unread = [name for name in map(code, map(unquote, gaps.unread_files)) if f"{name}{NOT_READ}" not in (steps or "")]
    names = unread[:_MOST_SHOWN]
    if more := len(unread) - len(names):
        names.append(f"{more} more")
    if len(names) > 1:
        return f"The attachments {listing(names)} were not read."
    return f"The attachment {names[0]} was not read." if names else None


def _request(reading: Reading) -> str | None:
    gaps = reading.gaps
    missing = gaps.not_located(reading.reproducer.missing_files if reading.reproducer else ())
    is_named = len(missing) == 1 and not missing[0].startswith("repro.")
    wishes = {
        f"the input ({code(missing[0])}, or a smaller one that still fails)"
        if is_named
        else "an input that fails": gaps.input,
        "the version or commit": gaps.version,
        "a stack trace with symbols (put `llvm-symbolizer` on the `PATH`)": gaps.symbols,
    }
    wanted = [wish for wish, is_missing in wishes.items() if is_missing]
    return f"**Missing:** could you add {listing(wanted)}?" if wanted else None


def says_labelled(comment: str, name: str) -> bool:
    """Whether a triage comment names this label as one that the bot applied."""
    footer = comment.rstrip().rpartition("\n")[2]
    return code(name) in footer.partition(_SUGGESTED)[0].partition(_BECAUSE)[0]


def _footer(labels: tuple[Label, ...]) -> str:
    applied = sorted((label for label in labels if label.apply), key=lambda label: label.reason not in PLAIN_REASONS)
    suggested = [label for label in labels if _is_mentioned(label)][:_MOST_SUGGESTED]
    suggestions = (
        _suggestion(label, (applied[:_MOST_SHOWN] + suggested[:index])) for index, label in enumerate(suggested)
    )
    joint = ", and " if any(label.reason in PLAIN_REASONS for label in suggested) else ", or "
    sentences = (
        f"Labelled {_with_reasons(applied[:_MOST_ON_REQUEST])}." if applied else None,
        f"{_SUGGESTED} {joint.join(suggestions)}." if suggested else None,
        _HELP,
    )
    return f"<sub>{' '.join(filter(None, sentences))}</sub>"


def _suggestion(label: Label, earlier: list[Label]) -> str:
    """Where its reason only adds a clause to one already given, just that clause."""
    for other in earlier:
        if label.reason.startswith(f"{other.reason}, "):
            clause = label.reason.removeprefix(f"{other.reason}, ").replace("which ", "that code ", 1)
            return f"{code(label.name)}{_BECAUSE}{prose(clause)}"
    return _with_reasons([label])


def _with_reasons(labels: list[Label]) -> str:
    names = listing([code(label.name) for label in labels])
    reasons = "; ".join(prose(label.reason) for label in labels if label.reason not in PLAIN_REASONS)
    return f"{names}{_BECAUSE}{reasons}" if reasons else names


def _section(title: str, items: list[str]) -> str | None:
    return _lines(f"**{title}**", *(f"- {item}" for item in items)) if items else None


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))


def _paragraphs(*paragraphs: str | None) -> str:
    return "\n\n".join(filter(None, paragraphs))
