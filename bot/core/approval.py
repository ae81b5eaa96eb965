"""In approve mode, what the bot would write of its own accord is a draft, which waits for a triager."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bot.core.comment.markers import TRIAGE_MARKER
from bot.core.digests import digest
from bot.core.pipeline import Verdict
from bot.core.plan import Plan, RemoteState, StoredState, WriteKind, plan


@dataclass(frozen=True, slots=True)
class HeldWrites:
    additions: tuple[str, ...] = ()
    removals: tuple[str, ...] = ()
    comment: str | None = None
    is_edit: bool = False

    @property
    def parts(self) -> list[str]:
        """Each is approved by name, so that what is left after half of the writes still counts as approved."""
        comment = [f"comment {digest(self.comment)}"] if self.comment else []
        return [*(f"+{name}" for name in self.additions), *(f"-{name}" for name in self.removals), *comment]

    @property
    def name(self) -> str:
        return digest(*self.parts)

    def is_approved(self, answers: Mapping[str, bool]) -> bool:
        return all(answers.get(part) for part in self.parts)

    def awaits_answer(self, answers: Mapping[str, bool]) -> bool:
        return any(part not in answers for part in self.parts)


def split(snapshot: RemoteState, verdict: Verdict, state: StoredState, whole: Plan) -> tuple[Plan, HeldWrites]:
    """What of the `whole` plan people have asked for, and the rest. Taking words back needs nobody's leave."""
    asked_for = plan(snapshot, verdict, replace(state, may_label=False, may_post=state.may_post and state.was_told))
    own = {comment.id: comment.body for comment in snapshot.marked(TRIAGE_MARKER)}
    comments = [
        write
        for write in whole.writes
        if not state.was_told
        and (write.kind is WriteKind.POST or (write.target in own and _says_more(write.text, own[write.target])))
    ]
    if comments:
        writes = (write for write in asked_for.writes if not (write.kind is WriteKind.EDIT and write.target in own))
        asked_for = replace(asked_for, writes=tuple(writes))
    changed = {name: label for name, label in whole.labels.items() if label.pending and name not in asked_for.labels}
    return asked_for, HeldWrites(
        tuple(name for name, label in changed.items() if label.state.is_present),
        tuple(name for name, label in changed.items() if not label.state.is_present),
        comments[0].text.partition("\n")[2] if comments else None,
        is_edit=bool(comments and own),
    )


def _says_more(text: str, earlier: str) -> bool:
    """The last line only tells of the labels."""
    return not set(text.splitlines()[:-1]) <= set(earlier.splitlines())
