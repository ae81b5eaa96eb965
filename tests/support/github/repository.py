"""A repository, and what people do to it. Each change sends the webhook that GitHub would."""

import itertools
from dataclasses import dataclass
from datetime import datetime

from tests.support.github import payloads
from tests.support.github.issue import MAINTAINER, REPORTER, Issue

ROLES = ("read", "triage", "write", "maintain", "admin")


@dataclass(eq=False)
class Label:
    id: int
    name: str
    description: str | None = None
    archived_at: datetime | None = None
    deleted: bool = False


@dataclass(frozen=True)
class Role:
    name: str
    base: str  # Differs from the name for an organization's custom role.

    def reaches(self, role):
        return ROLES.index(self.base) >= ROLES.index(role)


class Repository:
    default_branch = "main"

    def __init__(self, world, full_name, private):
        self.world = world
        self.id = world.new_id()
        self.owner, self.name = full_name.split("/")
        self.private = private
        self.archived = False
        self.created_at = world.now()
        self.installation = None
        self.issues = {}  # By number, pull requests included.
        self.departed = {}  # By number: the issue that it became elsewhere, or None if it was deleted.
        self.comments = {}  # By id.
        self.labels = {}  # By name in lower case.
        self.files = {}
        self.roles = {MAINTAINER: Role("admin", "admin")}
        self.numbers = itertools.count(1)

    @property
    def full_name(self):
        return f"{self.owner}/{self.name}"

    @property
    def label_names(self):
        return [label.name for label in self.labels.values()]

    def open_issue(self, title, body=None, *, by=REPORTER, labels=()):
        issue = self.new_issue(title, body, by)
        with self.world.quietly():
            issue.label(*labels, by=by)
        issue.emit("opened", by)
        for label in issue.labels:
            issue.emit("labeled", by, label=payloads.label(self, label))
        return issue

    def open_pull_request(self, title, body=None, *, by=REPORTER):
        return self.new_issue(title, body, by, is_pull_request=True)

    def new_issue(self, title, body, author, *, is_pull_request=False):
        issue = Issue(self, next(self.numbers), title, body, author, is_pull_request)
        self.issues[issue.number] = issue
        return issue

    def find_label(self, name):
        return self.labels.get(name.lower())

    def create_label(self, name, description=None, *, by=MAINTAINER):
        label = self.labels[name.lower()] = Label(self.world.new_id(), name, description)
        self._emit_label("created", label, by)
        return label

    def rename_label(self, old, new, *, by=MAINTAINER):
        label = self.labels[new.lower()] = self.labels.pop(old.lower())
        old, label.name = label.name, new
        self._emit_label("edited", label, by, changes={"name": {"from": old}})

    def archive_label(self, name):
        self.find_label(name).archived_at = self.world.now()

    def delete_label(self, name, *, by=MAINTAINER):
        """It leaves its issues without an event on any of them."""
        label = self.labels.pop(name.lower())
        label.deleted = True
        for issue in self.issues.values():
            if label in issue.labels:
                issue.labels.remove(label)
        self._emit_label("deleted", label, by)

    def rename(self, name, *, by=MAINTAINER):
        old, self.name = self.name, name
        self.world.names[self.full_name.lower()] = self
        self.emit("repository", by, action="renamed", changes={"repository": {"name": {"from": old}}})

    def make_private(self, *, by=MAINTAINER):
        self.private = True
        self.emit("repository", by, action="privatized")

    def make_public(self, *, by=MAINTAINER):
        self.private = False
        self.emit("repository", by, action="publicized")

    def archive(self, *, by=MAINTAINER):
        self.archived = True
        self.emit("repository", by, action="archived")

    def delete(self, *, by=MAINTAINER):
        self.emit("repository", by, action="deleted")
        if self.installation:
            self.uninstall()
        del self.world.repositories[self.id]
        self.world.names = {name: each for name, each in self.world.names.items() if each is not self}

    def install(self):
        return self.world.install(self)

    def uninstall(self):
        installation, self.installation = self.installation, None
        installation.repositories.remove(self)
        installation.announce_change("removed", self)

    def push_file(self, path, content, *, by=MAINTAINER, branch=default_branch):
        """Text or bytes; None deletes the file."""
        change = "removed" if content is None else "modified" if path in self.files else "added"
        if branch == self.default_branch:
            self.files.pop(path, None)
            if content is not None:
                self.files[path] = content.encode() if isinstance(content, str) else content
        commit = {"id": f"{self.world.new_id():040x}", "added": [], "modified": [], "removed": [], change: [path]}
        self.emit("push", by, ref=f"refs/heads/{branch}", after=commit["id"], commits=[commit], head_commit=commit)

    def set_role(self, login, role, *, base=None):
        """None takes the role away. A custom role needs the `base` that it extends."""
        self.roles.pop(login.lower(), None)
        if role:
            self.roles[login.lower()] = Role(role, base or role)

    def role_of(self, login):
        """Anyone may read a public repository."""
        return self.roles.get(login.lower(), None if self.private else Role("read", "read"))

    def sends(self, event):
        return self.installation is not None and not self.installation.suspended_at and self.world.sends(event)

    def emit(self, event, by, **fields):
        if self.sends(event):
            context = {
                "repository": payloads.repository(self),
                "sender": payloads.user(self.world, by),
                "installation": {"id": self.installation.id, "node_id": f"II_{self.installation.id}"},
            }
            self.world.outbox.add(event, fields | context)

    def _emit_label(self, action, label, by, **fields):
        self.emit("label", by, action=action, label=payloads.label(self, label), **fields)
