"""Whether a reporter's few words say that something works or that it fails."""

import re

_FAILING = r"crash\w*|fail\w*|assert\w*|abort\w*|seg ?fault\w*|errors?|ICEs?|dies|broken|bad|reproduc\w*|trigger\w*"
_WORKING = r"work(?:s|ed|ing)?|fine|cleanly|ok(?:ay)?|good|succ?ess(?:ful(?:ly)?)?|succeed(?:s|ed)?|(?<![-\w])pass(?:es|ed)(?![= ]\w)"
_GONE = r"goes away|disappears?|avoids?|workaround|(?<=\bno )(?:issue|problem)s?"
_NEGATION = r"\b(?:no|not|never|without|cannot|\w{2,5}n['\u2019]?t)(?: \w{1,12}){0,2}? "
_VERDICT = re.compile(
    rf"(?P<negation>{_NEGATION})?(?<![\w/.-])(?:(?P<failing>{_FAILING})|(?P<gone>{_GONE})|{_WORKING})(?![\w/-])",
    re.IGNORECASE,
)


def says_works(remark: str) -> bool:
    return _verdicts(remark) == {True}


def says_fails(remark: str) -> bool:
    return _verdicts(remark) == {False}


def _verdicts(remark: str) -> set[bool]:
    verdicts = set()
    for found in _VERDICT.finditer(remark):
        works = bool(found["failing"]) == bool(found["negation"])
        if found["gone"]:
            return {works}
        verdicts.add(works)
    return verdicts
