"""Everything that the server knows, and the things people do outside any one repository."""

import functools
import itertools
from contextlib import contextmanager
from datetime import UTC, datetime

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github import payloads
from tests.support.github.issue import MAINTAINER
from tests.support.github.outbox import Outbox
from tests.support.github.repository import Repository
from tests.support.github.tokens import Tokens

FIRST_ID = 3_000_000_000  # Past 32 bits, as real ids are, and never mistakable for an issue's number.
ALWAYS_SENT = ("installation", "installation_repositories", "ping")


@functools.cache
def _app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def app_private_key():
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return _app_key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


class Installation:
    def __init__(self, world, account):
        self.world = world
        self.id = world.new_id()
        self.account = account
        self.repositories = []
        self.created_at = world.now()
        self.suspended_at = None

    def suspend(self):
        self.suspended_at = self.world.now()
        self.announce("suspend")

    def unsuspend(self):
        self.suspended_at = None
        self.announce("unsuspend")

    def delete(self):
        self.announce("deleted")
        del self.world.installations[self.id]
        self.world.tokens.revoke(self)
        for repository in self.repositories:
            repository.installation = None

    def announce(self, action):
        self._emit("installation", action, repositories=list(map(payloads.repository_stub, self.repositories)))

    def announce_change(self, action, repository):
        changes = {"repositories_added": [], "repositories_removed": []}
        changes[f"repositories_{action}"].append(payloads.repository_stub(repository))
        self._emit("installation_repositories", action, repository_selection="selected", **changes)

    def _emit(self, name, action, **fields):
        if self.world.sends(name):
            sender = payloads.user(self.world, MAINTAINER)
            body = {"action": action, "installation": payloads.installation(self), "sender": sender, **fields}
            self.world.outbox.add(name, body)


class World:
    app_id = 4242
    slug = "crash-triage"
    bot_login = f"{slug}[bot]"
    app_owner = "acme"
    client_id = "Iv1.test-client"
    client_secret = "test-client-secret"
    webhook_secret = "test-webhook-secret"
    url = None  # Known once the server listens.

    def __init__(self):
        self.permissions = {"contents": "read", "issues": "write", "metadata": "read", "pull_requests": "write"}
        self.events = ["issue_comment", "issues", "label", "push", "repository"]
        self.public_key = _app_key().public_key()
        self.repositories = {}  # By id.
        self.names = {}  # Every name that a repository has had, in lower case.
        self.installations = {}
        self.deleted_users = set()
        self.tokens = Tokens(self)
        self.outbox = Outbox(self)
        self._ids = itertools.count(FIRST_ID)
        self._backdated = None
        self._quiet = False

    @property
    def api_url(self):
        return f"{self.url}/api/v3"

    @property
    def private_key(self):
        return app_private_key()

    def new_id(self):
        return next(self._ids)

    def now(self):
        return (self._backdated or datetime.now(UTC)).replace(microsecond=0)

    @contextmanager
    def at(self, moment):
        """What happens inside happens at this time."""
        before, self._backdated = self._backdated, moment
        try:
            yield
        finally:
            self._backdated = before

    @contextmanager
    def quietly(self):
        """What happens inside sends no webhook."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def sends(self, event):
        return not self._quiet and (event in self.events or event in ALWAYS_SENT)

    def add_repository(self, full_name, *, labels=(), private=False, install=True):
        repository = Repository(self, full_name, private)
        self.repositories[repository.id] = self.names[full_name.lower()] = repository
        for name in labels:
            repository.create_label(name)
        if install:
            repository.install()
        return repository

    def install(self, repository):
        """One installation serves all of an owner's repositories."""
        existing = next((each for each in self.installations.values() if each.account == repository.owner), None)
        installation = repository.installation = existing or Installation(self, repository.owner)
        self.installations[installation.id] = installation
        installation.repositories.append(repository)
        if existing:
            installation.announce_change("added", repository)
        else:
            installation.announce("created")
        return installation

    def ping(self):
        self.outbox.add("ping", {"zen": "Practicality beats purity.", "hook_id": self.app_id})

    def delete_user(self, login):
        self.deleted_users.add(login)

    def token_for(self, login):
        return self.tokens.for_person(login)

    def workflow_token(self, repository):
        return self.tokens.for_workflow(repository)

    def expire_tokens(self):
        self.tokens.expire_all()
