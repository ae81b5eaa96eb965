"""Which of a visit's writes may be made now, and on whose account."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.core.comment.markers import reply_marker
from bot.core.plan import PendingReply, Plan, Write, WriteKind
from bot.core.shares import Purpose, Share
from bot.services.context import NO_INSTALLATION
from bot.services.tasks import LaterError
from bot.services.triage.visit import Visit
from bot.store import actions, pacing
from bot.store.actions import ActionKind
from bot.store.issues import Issue

CHANGES = (ActionKind.COMMENTED, ActionKind.EDITED, ActionKind.WITHDREW, ActionKind.LABELLED, ActionKind.UNLABELLED)
WITHDRAWALS = (WriteKind.WITHDRAW, WriteKind.REMOVE_LABEL)
MAX_CHANGES = 24  # To one issue in an hour.
CHANGE_PAUSE = timedelta(minutes=15)


@dataclass(slots=True)
class Budget:
    visit: Visit
    issue: Issue
    postponement: LaterError | None = None  # To raise once the writes that were granted are made.
    owes_verdict: bool = False  # More than a reply was postponed.

    async def grant(self, plan: Plan, writes: Sequence[Write], replies: Sequence[PendingReply]) -> list[Write]:
        """A reply is on its commenter's account, so that nobody's commands wait for, or ride on, another's."""
        by_payer, for_verdict = defaultdict(list), self._payer(plan, writes, replies)
        for write in writes:
            owed = next((reply for reply in replies if _answers(write, reply)), None)
            by_payer[_commenter(owed) if owed else for_verdict].append(write)
        granted = []
        for (purpose, account), due in by_payer.items():
            if await self._spend(purpose, account, len(due)):
                granted += due
            elif (purpose, account) == for_verdict:
                self.owes_verdict = True
        return [write for write in writes if write in granted]

    async def grant_retractions(self, writes: Sequence[Write]) -> Sequence[Write]:
        return writes if writes and await self._spend(Purpose.RETRACTION, self._author, len(writes)) else ()

    @property
    def _author(self) -> str:
        return self.issue.author or ""

    def _payer(self, plan: Plan, writes: Sequence[Write], replies: Sequence[PendingReply]) -> tuple[Purpose, str]:
        """For the writes that are not replies."""
        if obeyed := [
            reply for reply in replies if reply.obeyed and (reply.by_triager or reply.author == self._author)
        ]:
            return _commenter(max(obeyed, key=lambda reply: reply.by_triager))
        has_decided_label = any(x.pending and x.state.teaches for x in plan.labels.values())
        is_turning_off = self.issue.off and any(write.kind in WITHDRAWALS for write in writes)
        is_answered = self.issue.answer_pending or any((self.issue.draft_answers or {}).values())
        if has_decided_label or self.issue.duplicate_pending or is_answered or is_turning_off:
            return Purpose.DECISION, ""
        return Purpose.CHANGE if self.issue.handled_through else Purpose.NEWS, self._author

    async def _spend(self, purpose: Purpose, account: str, writes: int) -> bool:
        database, repository = self.visit.database, self.visit.repository
        if purpose is Purpose.CHANGE:  # Editing an issue back and forth must not flood its subscribers.
            changes = await database.read(actions.count, CHANGES, pacing.HOUR, issue_id=self.issue.id)
            if changes >= MAX_CHANGES:
                return self._postpone(CHANGE_PAUSE, "the verdict has changed too often in the last hour")
        if not self.visit.context.settings.write_interval:
            return True
        share = Share(repository.id, account, purpose, writes)
        if wait := await database.write_rows(pacing.take_share, repository.installation_id or NO_INSTALLATION, share):
            return self._postpone(wait, "its share of this hour's writes is spent")
        return True

    def _postpone(self, wait: timedelta, reason: str) -> bool:
        if self.postponement is None or wait < self.postponement.wait:
            self.postponement = LaterError(wait, reason)
        return False


def _answers(write: Write, reply: PendingReply) -> bool:
    if write.kind is WriteKind.REACT:
        return write.target == reply.comment_id
    return write.text.startswith(reply_marker(reply.comment_id))


def _commenter(reply: PendingReply) -> tuple[Purpose, str]:
    return Purpose.DECISION if reply.by_triager else Purpose.NEWS, reply.author
