"""Whether a reporter's few words say that something works or that it fails."""

import re
from collections.abc import Iterator, Sequence

from bot.core.text.document import Document

_FAILING = r"crash\w*|fail\w*|assert\w*|abort\w*|seg ?fault\w*|errors?|ices?|dies|broken|bad|reproduc\w*|trigger\w*"
_PASSES = r"pass(?:es|ed)(?![= ]\w)"  # Not "the passes in ..." or "passed to".
_WORKING = rf"work(?:s|ed|ing)?|compiles|fine|cleanly|ok(?:ay)?|good|succ?ess(?:ful(?:ly)?)?|succeed(?:s|ed)?|{_PASSES}"
_GONE = r"goes away|disappears?|avoids?|workaround|(?<=\bno )(?:issue|problem)s?"
_NEGATION = r"(?:no|not|never|without|cannot|\w{2,5}n['\u2019]?t)(?: \w{1,12}){0,2}? "
_VERDICT = re.compile(
    rf"(?<![\w/.-])(?P<negation>{_NEGATION})?(?:(?P<failing>{_FAILING})|(?P<gone>{_GONE})|{_WORKING})(?![\w/-])"
)
_TICKS = str.maketrans({"\u2705": " ok ", "\u2714": " ok ", "\u274c": " bad "})

# Between two commands on one line, the words from the last of these on lead up to the second.
_TURN = re.compile(r"[.,;] |\b(?:but|while|whereas|and)\b")
_LEADS_ON = re.compile(r"(?:\b(?:with|using|for|at|as)|:)\W{0,8}$")
_THE_REVERSE = re.compile(r"\bnot (?:with|using|for|at)\W{0,8}$")  # "crashes with A but not with B"
_LABEL = re.compile(r":\W{0,4}$|^ *+(?:#|//|\d\) )|\b(?:following|below)\b|^\s*+\S*+(?: \S++)?\s*+$")
# "works fine." under a command. Any longer, and it may be about a variant: "works with -O0".
_SEQUEL = re.compile(r"`?\s++(?:This |That |It )?[a-z]++(?: [A-Za-z]++)?(?:\.|(?=\n)|$)")
_OFFERED = re.compile(
    r"(?i)repro|command|steps|trigger|:\W{0,8}$|^[\W\d]*+(?:(?:just |then )?(?:run|use|try|with)\W++)?$"
)
_ASIDE = re.compile(
    r"(?i)\b(?:also|separate|differ\w++|another|unlike|unrelated|instead|originally|at first|earlier)\b"
)
_LONGEST_REMARK = 160


def says_works(remark: str) -> bool:
    return _verdict(remark) is True


def is_in_passing(document: Document, start: int, end: int) -> bool:
    """Whether the command at this span is in a sentence that does not offer it as the way to reproduce."""
    if document.block_at(start).is_code:
        return False
    lead = document.text[max(start - _LONGEST_REMARK, 0) : start].rpartition("\n")[2].rpartition(". ")[2]
    rest = document.text[end : end + _LONGEST_REMARK].partition("\n")[0].partition(". ")[0]
    return _ASIDE.search(f"{lead} {rest}") is not None or not (_OFFERED.search(lead) or "repro" in rest)


def verdicts_on(text: str, spans: Sequence[tuple[int, int]], earliest: int) -> Iterator[bool | None]:
    """For the command at each span, whether the reporter says that it works. No words count for two commands."""
    works = None
    for index, (start, end) in enumerate(spans):
        latest = spans[index + 1][0] if index + 1 < len(spans) else len(text)
        before = text[max(earliest, start - 3 * _LONGEST_REMARK) : start]
        after = text[end : min(end + _LONGEST_REMARK, latest)]
        rest_of_line = after.partition("\n")[0]
        if end + len(rest_of_line) == latest < len(text):
            rest_of_line = _without_lead_in(rest_of_line)
        earliest = end + len(rest_of_line)
        if works is not None and _THE_REVERSE.search(before):
            works = not works
        else:
            works = next((said for said in map(_verdict, (rest_of_line, *_labels(before))) if said is not None), None)
        if works is None and (sequel := _SEQUEL.match(after)):
            works, earliest = _verdict(sequel[0]), end + sequel.end()
        yield works


def _without_lead_in(between: str) -> str:
    if turns := [turn.start() for turn in _TURN.finditer(between)]:
        return between[: turns[-1]]
    return "" if _LEADS_ON.search(between) else between


def _labels(before: str) -> Iterator[str]:
    """The words before a command on its line, and then the last sentence above, if it introduces the command."""
    *above, lead = before.split("\n")
    yield lead
    line = next((line for line in reversed(above) if line.strip()), "")
    sentence = line[-_LONGEST_REMARK:].rpartition(". ")[2]
    if _LABEL.search(sentence):
        yield sentence


def _verdict(remark: str) -> bool | None:
    """None if the words say neither, or both."""
    verdicts = set()
    for found in _VERDICT.finditer(remark.lower() if remark.isascii() else remark.lower().translate(_TICKS)):
        works = bool(found["failing"]) == bool(found["negation"])
        if found["gone"]:
            return works
        verdicts.add(works)
    return verdicts.pop() if len(verdicts) == 1 else None
