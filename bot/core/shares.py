"""Sharing an installation's hourly writes.

Each account and repository may spend in proportion to what is still unspent, so a flood leaves some for others.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

KEPT_FOR_EACH_URGENT_PURPOSE = 50
KEPT_FOR_NEWS = 150
ACCOUNT_SHARE = 0.25  # Times what is unspent, so a fifth of the whole for an account that is alone.
REPOSITORY_SHARE = 4  # Likewise, so four fifths.


class Purpose(StrEnum):
    RETRACTION = "retraction"  # Taking back text that has left a thread.
    DECISION = "decision"  # A triager's command, or answer on the dashboard.
    NEWS = "news"  # A first answer to an issue, or an answer to anybody else's command.
    CHANGE = "change"  # Following a verdict that has changed.


_URGENT = frozenset({Purpose.RETRACTION, Purpose.DECISION})


@dataclass(frozen=True, slots=True)
class Share:
    repository_id: int
    account: str
    purpose: Purpose
    writes: int


def may_spend(wanted: Share, spent: Collection[Share], left: int, *, is_only_repository: bool) -> bool:
    """`left` is what remains of this hour's writes."""
    if wanted.purpose in _URGENT:
        rivals = [share for share in spent if share.purpose is wanted.purpose]
        by_the_other = sum(share.writes for share in spent if share.purpose in _URGENT - {wanted.purpose})
        unspent = left - max(0, KEPT_FOR_EACH_URGENT_PURPOSE - by_the_other)
    else:
        rivals = [share for share in spent if share.purpose not in _URGENT]
        unspent = left - KEPT_FOR_EACH_URGENT_PURPOSE * len(_URGENT)
    if wanted.writes > unspent - KEPT_FOR_NEWS * (wanted.purpose is Purpose.CHANGE):
        return False
    if wanted.purpose is Purpose.DECISION:
        return True
    own = [share for share in rivals if share.account == wanted.account]
    if wanted.purpose is Purpose.NEWS:  # Anybody's comment can cause a change on an author's account.
        own = [share for share in own if share.purpose is Purpose.NEWS]
    by_account = sum(share.writes for share in own)
    by_repository = sum(share.writes for share in rivals if share.repository_id == wanted.repository_id)
    return by_account <= ACCOUNT_SHARE * unspent and (is_only_repository or by_repository <= REPOSITORY_SHARE * unspent)
