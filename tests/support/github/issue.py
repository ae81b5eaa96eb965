"""An issue and its comments, and what people do to them. Each change sends the webhook that GitHub would."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from tests.support.github import payloads

MAINTAINER = "maintainer"  # An admin of every repository.
REPORTER = "reporter"  # A stranger to all of them.


@dataclass(frozen=True)
class Event:
    id: int
    kind: str  # As REST names it.
    actor: str
    created_at: datetime
    label: object = None
    label_name: str | None = None  # As it was then.
    canonical: object = None
    duplicate: object = None
    comment_author: str | None = None


@dataclass(eq=False)
class Comment:
    issue: "Issue" = field(repr=False)
    id: int
    body: str
    author: str
    created_at: datetime
    updated_at: datetime
    reactions: list = field(default_factory=list)  # Of (login, content).

    def edit(self, body, *, by=None):
        old, self.body = self.body, body
        self.updated_at = self.issue.touch()
        self.emit("edited", by or self.author, changes={"body": {"from": old}})

    def delete(self, *, by=MAINTAINER):
        self.issue.comments.remove(self)
        del self.issue.repository.comments[self.id]
        self.issue.record("comment_deleted", by, comment_author=self.author)
        self.emit("deleted", by)

    def emit(self, action, by, **fields):
        repository = self.issue.repository
        if repository.sends("issue_comment"):
            subjects = {"issue": payloads.issue(self.issue), "comment": payloads.comment(self)}
            repository.emit("issue_comment", by, action=action, **subjects, **fields)


class Issue:
    def __init__(self, repository, number, title, body, author, is_pull_request):
        self.repository = repository
        self.world = repository.world
        self.id = self.world.new_id()
        self.number = number
        self.title = title
        self.body = body
        self.author = author
        self.is_pull_request = is_pull_request
        self.is_open = True
        self.state_reason = None
        self.duplicate_of = None
        self.locked = False
        self.labels = []
        self.comments = []
        self.events = []
        self.created_at = self.updated_at = self.world.now()
        self.closed_at = None

    @property
    def label_names(self):
        return [label.name for label in self.labels]

    @property
    def bot_comments(self):
        return [comment for comment in self.comments if comment.author.endswith("[bot]")]

    def comment(self, body, *, by=MAINTAINER):
        now = self.touch()
        comment = self._keep(Comment(self, self.world.new_id(), body, by, now, now))
        comment.emit("created", by)
        return comment

    def edit(self, *, title=None, body=None, by=None):
        changes = {}
        for name, value in (("title", title), ("body", body)):
            if value is not None:
                changes[name] = {"from": getattr(self, name) or ""}
                setattr(self, name, value)
        self.touch()
        self.emit("edited", by or self.author, changes=changes)

    def label(self, *names, by=MAINTAINER):
        for name in names:
            label = self.repository.find_label(name) or self.repository.create_label(name, by=by)
            if label not in self.labels:
                self.labels.append(label)
                self._note_label("labeled", label, by)

    def unlabel(self, name, *, by=MAINTAINER):
        label = self.repository.find_label(name)
        self.labels.remove(label)
        self._note_label("unlabeled", label, by)

    def close(self, reason="completed", *, by=MAINTAINER):
        self.is_open, self.state_reason = False, reason
        self.closed_at = self.record("closed", by)
        self.emit("closed", by)

    def close_as_duplicate(self, original, *, by=MAINTAINER):
        self.duplicate_of = original
        original.record("marked_as_duplicate", by, canonical=original, duplicate=self)
        self.close("duplicate", by=by)

    def mark_duplicate(self, original, *, by=MAINTAINER):
        """The older way, which a "Duplicate of" comment sets off: events only, and no webhook."""
        for issue in (self, original):
            issue.record("marked_as_duplicate", by, canonical=original, duplicate=self)

    def unmark_duplicate(self, original, *, by=MAINTAINER):
        self.duplicate_of = None
        for issue in (self, original):
            issue.record("unmarked_as_duplicate", by, canonical=original, duplicate=self)

    def reopen(self, *, by=MAINTAINER):
        self.is_open, self.state_reason, self.closed_at, self.duplicate_of = True, "reopened", None, None
        self.record("reopened", by)
        self.emit("reopened", by)

    def lock(self, *, by=MAINTAINER):
        self.locked = True
        self.record("locked", by)
        self.emit("locked", by)

    def transfer(self, target, *, by=MAINTAINER):
        """Returns the issue that it becomes, which keeps the labels that exist there too."""
        moved = target.new_issue(self.title, self.body, self.author)
        for name in ("created_at", "is_open", "state_reason", "closed_at"):
            setattr(moved, name, getattr(self, name))
        moved.labels = list(filter(None, map(target.find_label, self.label_names)))
        for comment in self.comments:
            moved._keep(replace(comment, issue=moved, id=self.world.new_id()))
        moved.record("transferred", by)
        self._depart(moved)
        self.emit("transferred", by, changes=moved._described("new"))
        moved.emit("opened", by, changes=self._described("old"))
        return moved

    def delete(self, *, by=MAINTAINER):
        self._depart(None)
        self.emit("deleted", by)

    def touch(self):
        self.updated_at = self.world.now()
        return self.updated_at

    def record(self, kind, by, **details):
        self.events.append(Event(self.world.new_id(), kind, by, self.touch(), **details))
        return self.updated_at

    def emit(self, action, by, **fields):
        if not self.is_pull_request and self.repository.sends("issues"):
            self.repository.emit("issues", by, action=action, issue=payloads.issue(self), **fields)

    def _keep(self, comment):
        self.comments.append(comment)
        self.repository.comments[comment.id] = comment
        return comment

    def _note_label(self, kind, label, by):
        self.record(kind, by, label=label, label_name=label.name)
        self.emit(kind, by, label=payloads.label(self.repository, label))

    def _depart(self, successor):
        del self.repository.issues[self.number]
        self.repository.departed[self.number] = successor
        for comment in self.comments:
            del self.repository.comments[comment.id]

    def _described(self, age):
        return {f"{age}_issue": payloads.issue(self), f"{age}_repository": payloads.repository(self.repository)}
