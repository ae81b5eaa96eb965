"""Whether a reporter's few words say that something works or that it fails."""

import re

_FAILING = r"crash\w*|fail\w*|assert\w*|abort\w*|seg ?fault\w*|errors?|ices?|dies|broken|bad|reproduc\w*|trigger\w*"
_PASSES = r"pass(?:es|ed)(?![= ]\w)"  # Not "the passes in ..." or "passed to".
_WORKING = rf"work(?:s|ed|ing)?|fine|cleanly|ok(?:ay)?|good|succ?ess(?:ful(?:ly)?)?|succeed(?:s|ed)?|{_PASSES}"
_GONE = r"goes away|disappears?|avoids?|workaround|(?<=\bno )(?:issue|problem)s?"
_NEGATION = r"(?:no|not|never|without|cannot|\w{2,5}n['\u2019]?t)(?: \w{1,12}){0,2}? "
_VERDICT = re.compile(
    rf"(?<![\w/.-])(?P<negation>{_NEGATION})?(?:(?P<failing>{_FAILING})|(?P<gone>{_GONE})|{_WORKING})(?![\w/-])"
)


def says_works(remark: str) -> bool:
    return _verdicts(remark) == {True}


def says_fails(remark: str) -> bool:
    return _verdicts(remark) == {False}


def _verdicts(remark: str) -> set[bool]:
    verdicts = set()
    for found in _VERDICT.finditer(remark.lower()):
        works = bool(found["failing"]) == bool(found["negation"])
        if found["gone"]:
            return {works}
        verdicts.add(works)
    return verdicts
