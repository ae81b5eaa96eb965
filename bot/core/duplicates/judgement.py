"""What the evidence on two issues adds up to."""

from math import sqrt

from bot.core.duplicates.evidence import Evidence
from bot.core.failures.compare import DIFFERENT, SAME

# Where a similarity starts to mean something.
SAME_WORDING = 0.8
SIMILAR_WORDING = 0.4
MATCHING_STACK = 0.7
SAME_STACK = 0.6
CLOSE_STACK = 0.45
SIMILAR_STACK = 0.3
COPIED_INPUT = 0.9
SAME_INPUT = 0.75
SIMILAR_INPUT = 0.35
SIMILAR_IR = 0.6  # Any two reduced loops have much in common, down to the names of their blocks.
SAME_SUBJECT = 0.2
SAME_FLAGS = 0.6
SAME_TEXT = 0.6
SAME_TITLE = 0.5
SIMILAR_TEXT = 0.3
ENOUGH_CIRCUMSTANCES = 3
ENOUGH_SHARED_FRAMES = 3

# On the scale of `weigh`.
CONVINCING_POINTS = 15.0
SUPPORTING_POINTS = 11.5
RELATED_POINTS = 10.0
LEADING_POINTS, LEAD = 12.5, 3.0

# How many other bugs a place has held.
SHARED_PLACE = 1
CATCH_ALL_PLACE = 3


def weigh(evidence: Evidence) -> float:
    """Points for ranking. The roots favour some agreement of many kinds over much of one kind."""
    return (
        7.0 * sqrt(evidence.title_in_text)
        + 5.5 * sqrt(evidence.words)
        + 5.0 * sqrt(evidence.shape)
        + 2.5 * sqrt(evidence.errors)
        + 2.0 * sqrt(evidence.stack.similarity)
        + 2.0 * sqrt(evidence.title)
        + 1.5 * sqrt(evidence.phrases)
        + 1.5 * sqrt(evidence.message)
        + 1.0 * sqrt(evidence.detail)
        + 1.0 * sqrt(evidence.flags)
        + 0.5 * sqrt(evidence.prose)
        + 1.5 * evidence.same_offsets
        + 1.0 * evidence.same_signature
        + 0.5 * evidence.same_pass
        + 0.5 * evidence.same_op
    )


def is_same_place(evidence: Evidence, *, generic: bool) -> bool:
    """Whether both stopped at one check or instruction, for whatever cause."""
    if evidence.same_signature or evidence.stack.equal_from_top >= ENOUGH_SHARED_FRAMES:
        return not _says_otherwise(evidence)
    return _says_the_same(evidence) and (not generic or evidence.stack.equal_from_top > 0)


def is_same_bug(evidence: Evidence, *, generic: bool, other_bugs: float) -> bool:
    """`generic`: many bugs share the message. `other_bugs`: how many more the tracker has seen in this place."""
    if evidence.shape >= (COPIED_INPUT if other_bugs >= CATCH_ALL_PLACE else SAME_INPUT) and _same_run(evidence):
        return True
    if not _is_supported(evidence, generic=generic) or _contradicts(evidence):
        return False
    if other_bugs >= CATCH_ALL_PLACE:
        return evidence.shape >= SAME_INPUT
    if has_same_trigger(evidence):
        return True
    return other_bugs < SHARED_PLACE and _place_is_enough(evidence, generic=generic)


def is_another_of_its_reports(evidence: Evidence, *, generic: bool, linked: int, fixed: int) -> bool:
    """`linked`: how many reports from this place people have marked as duplicates of the candidate's bug.

    Where they outnumber the bugs `fixed` here, the tracker has shown that the failure is enough, whatever the input.
    """
    if linked <= fixed or not evidence.same_signature or _contradicts(evidence):
        return False
    return not generic or _same_stack(evidence)


def has_same_trigger(evidence: Evidence) -> bool:
    """Whether the inputs, or what the titles say of them, agree. A title that quotes the failure says nothing."""
    return has_similar_input(evidence) or (evidence.subject >= SAME_SUBJECT and not evidence.both_are_ir)


def has_similar_input(evidence: Evidence) -> bool:
    return evidence.shape >= (SIMILAR_IR if evidence.both_are_ir else SIMILAR_INPUT)


def _place_is_enough(evidence: Evidence, *, generic: bool) -> bool:
    """For reports with nothing else in common. Unlike inputs that reach one check by two paths are two bugs."""
    if evidence.same_offsets:
        return True
    if _same_stack(evidence):
        return evidence.has_signal or _says_the_same(evidence)
    is_told_alike = evidence.prose >= SIMILAR_TEXT and not evidence.both_have_traces
    return not generic and (is_told_alike or not evidence.both_have_inputs)


def _is_supported(evidence: Evidence, *, generic: bool) -> bool:
    if _has_other_culprit(evidence) and (generic or not _says_the_same(evidence)):
        return False
    if evidence.same_offsets or _same_stack(evidence):
        return True
    has_second_signal = _circumstances(evidence) or evidence.stack.shared > 1 or evidence.prose >= SIMILAR_TEXT
    if weigh(evidence) >= CONVINCING_POINTS and (has_second_signal or not generic):
        return True
    if _says_the_same(evidence) and not generic:
        return evidence.same_signature or _circumstances(evidence) >= 1 or weigh(evidence) >= SUPPORTING_POINTS
    stack = evidence.stack
    lone_frame = stack.shared == 1 and stack.similarity >= SAME_STACK  # Inlining can leave a trace no more than that.
    # Where one build printed no message, the reporters' own words can stand in for it.
    is_named_alike = stack.equal_from_top > 0 and evidence.title >= SAME_TITLE and evidence.subject >= SAME_SUBJECT
    signs = _circumstances(evidence) + lone_frame + (is_named_alike and evidence.has_signal)
    return stack.similarity >= SIMILAR_STACK and signs >= ENOUGH_CIRCUMSTANCES


def rests_on_message(evidence: Evidence) -> bool:
    """Whether nothing agrees but the message and the function that holds it. One check often has several causes."""
    if not _says_the_same(evidence) or evidence.same_offsets or evidence.stack.equal_from_top > 1:
        return False
    similar_text = max(evidence.prose, evidence.title_in_text) >= SIMILAR_TEXT
    return not (similar_text or _circumstances(evidence) or weigh(evidence) >= RELATED_POINTS)


def may_have_come_back(evidence: Evidence, *, is_mentioned: bool, other_bugs: float) -> bool:
    """Of two reports that look like one bug. Fixes mostly hold, so another input is taken to be another bug."""
    if other_bugs >= SHARED_PLACE:
        return evidence.shape >= COPIED_INPUT
    if evidence.shape >= SAME_INPUT or (evidence.same_offsets and not evidence.both_have_inputs):
        return True
    return _same_stack(evidence) and evidence.same_signature and (is_mentioned or has_similar_input(evidence))


def stands_out(evidence: Evidence, runner_up: float) -> bool:
    """Whether it is so far ahead of every other issue's points as to be worth a click, whatever the traces say."""
    return weigh(evidence) >= max(LEADING_POINTS, runner_up + LEAD) and not _says_otherwise(evidence)


def is_related(evidence: Evidence, *, generic: bool) -> bool:
    """Whether it is worth a maintainer's click. One pass, one fuzzer or one widely used check is not."""
    if _says_the_same(evidence):
        if evidence.title >= SAME_TITLE and evidence.shape >= SIMILAR_INPUT:
            return True  # The same mistake, perhaps in a sibling op.
        if evidence.comparison.op is DIFFERENT or evidence.stack.other_caller:
            return False
        return evidence.stack.equal_from_top > 1 if generic else not rests_on_message(evidence)
    is_alike = evidence.title >= SAME_TITLE or evidence.shape >= SAME_INPUT
    return is_alike and weigh(evidence) >= SUPPORTING_POINTS and not _contradicts(evidence)


def _same_run(evidence: Evidence) -> bool:
    """Whether one input was compiled in one way. It may then assert in one build, and segfault in the next."""
    if _says_otherwise(evidence):
        return False
    if evidence.comparison.place is DIFFERENT and (evidence.both_have_messages or evidence.shape < COPIED_INPUT):
        return False
    if _has_other_culprit(evidence) and evidence.shape < COPIED_INPUT and not _says_the_same(evidence):
        return False
    if evidence.stack.similarity >= SIMILAR_STACK or evidence.flags >= SAME_FLAGS:
        return True
    return evidence.words >= SAME_TEXT and not evidence.both_have_flags and not _contradicts(evidence)


def _has_other_culprit(evidence: Evidence) -> bool:
    """Whether at most the callers agree, as they do for every bug of one pass."""
    return evidence.both_have_traces and not (evidence.stack.shares_culprit or evidence.same_offsets)


def _same_stack(evidence: Evidence) -> bool:
    """One shared function, or two without the rest of the report, may only be a helper that many bugs end in."""
    stack = evidence.stack
    support = _says_the_same(evidence) + (evidence.words >= SIMILAR_TEXT)
    is_close = stack.similarity >= SAME_STACK and stack.shared > 1 and stack.shared + support >= ENOUGH_SHARED_FRAMES
    return is_close and (evidence.comparison.place is SAME or _says_the_same(evidence))


def _circumstances(evidence: Evidence) -> int:
    """How many things agree that prove nothing alone."""
    close_stack = evidence.stack.similarity >= CLOSE_STACK and evidence.stack.shared > 1
    same_step = evidence.same_pass or evidence.flags >= SAME_FLAGS
    return sum((same_step, evidence.same_op, evidence.shape >= SIMILAR_INPUT, close_stack))


def _says_the_same(evidence: Evidence) -> bool:
    is_worded_alike = evidence.message >= SIMILAR_WORDING
    return evidence.same_signature or (is_worded_alike and evidence.comparison.message is not DIFFERENT)


def _says_otherwise(evidence: Evidence) -> bool:
    comparison = evidence.comparison
    # Between builds a bare signal can stand for any message.
    has_other_message = comparison.message is DIFFERENT and not (evidence.same_signature or evidence.has_signal)
    return has_other_message or comparison.op is DIFFERENT


def _is_one_path(evidence: Evidence) -> bool:
    """Whether two callers of an accessor may be one, inlined differently. A chain of accessors fills any trace."""
    stack = evidence.stack
    return stack.similarity >= SAME_STACK and (stack.equal_from_top == 1 or evidence.both_have_messages)


def _contradicts(evidence: Evidence) -> bool:
    stack = evidence.stack
    other_place = evidence.comparison.place is DIFFERENT or (stack.other_caller and not _is_one_path(evidence))
    # Builds with and without assertions can stop in different functions, but two messages say where they stopped.
    excused = not evidence.both_have_messages and _circumstances(evidence) >= ENOUGH_CIRCUMSTANCES
    return _says_otherwise(evidence) or (other_place and not excused)
