"""The comments with which people mark a duplicate."""

import re
from collections.abc import Iterable

_VERDICT = r"(?:duplicate|dupe?)[ \t]{1,3}of:?[ \t]{1,3}"
_LEAD_IN = r"(?:(?:closing|closed|marking|marked)(?: this| it)? as |this is |it's |it is )?(?:an? )?(?:exact )?"
_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
_REFERENCE = rf"(?:(?P<short>{_NAME})?#|https://[\w.-]{{1,100}}/(?P<long>{_NAME})/issues/)(?P<number>\d{{1,9}})\b"
# At the start of a line or sentence, so that "not a duplicate of" and "maybe a duplicate of" do not count.
_MARK = rf"(?im)(?:^|(?<=[.!] )){_LEAD_IN}{_VERDICT}{_REFERENCE}(?![ \t]{{0,3}}\?)"


def find_duplicate_link(comments: Iterable[str], repository: str | None = None) -> int | None:
    """The issue of `repository` that the last "Duplicate of #N" names. Questions, quotes and code do not count."""
    number = None
    for comment in comments:
        outside_code = "\n".join(comment.split("```")[::2])
        for line in outside_code.splitlines():
            if line.lstrip().startswith(">"):
                continue
            for mark in re.finditer(_MARK, line.strip()):
                named = mark["short"] or mark["long"]
                if named is None or named.lower() == (repository or "").lower():
                    number = int(mark["number"])
    return number
