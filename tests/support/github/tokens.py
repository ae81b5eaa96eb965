"""Who is calling, and what they may do."""

import secrets
import time
from dataclasses import dataclass

import jwt

from tests.support.github.answers import RefusalError

INSTALLATION_TOKEN_SECONDS = 3600
USER_TOKEN_SECONDS = 8 * 3600
LONGEST_JWT_SECONDS = 600
WORKFLOW_PERMISSIONS = {"contents": "read", "issues": "write", "metadata": "read", "pull_requests": "write"}


@dataclass(frozen=True)
class Caller:
    kind: str  # app, installation, workflow, person or anonymous
    login: str | None = None
    scope: object = None  # The installation, or a workflow's repository.
    permissions: dict | None = None

    def was_given(self, repository):
        if self.kind == "person":
            return self.login.lower() in repository.roles
        return self.scope is not None and self.scope in (repository, repository.installation)

    def can_read(self, repository, permission="metadata"):
        permitted = self.permissions is None or permission in self.permissions
        return not repository.private or (self.was_given(repository) and permitted)

    def can_write(self, repository, permission, role):
        """A token needs the permission; a person needs the role."""
        if self.kind == "person":
            return repository.role_of(self.login).reaches(role)
        return self.was_given(repository) and self.permissions.get(permission) == "write"


class Tokens:
    def __init__(self, world):
        self._world = world
        self._issued = {}  # Token to (caller, expiry).

    def for_installation(self, installation):
        caller = Caller("installation", self._world.bot_login, installation, self._world.permissions)
        return self._issue(f"ghs_{self._world.app_id}_", caller, INSTALLATION_TOKEN_SECONDS)

    def for_workflow(self, repository):
        caller = Caller("workflow", "github-actions[bot]", repository, WORKFLOW_PERMISSIONS)
        return self._issue("ghs_", caller, USER_TOKEN_SECONDS)

    def for_person(self, login):
        return self._issue("ghu_", Caller("person", login), USER_TOKEN_SECONDS)

    def expire_all(self):
        self._issued.clear()

    def revoke(self, installation):
        self._issued = {token: grant for token, grant in self._issued.items() if grant[0].scope is not installation}

    def identify(self, authorization):
        if not authorization:
            return Caller("anonymous")
        scheme, _, token = authorization.partition(" ")
        caller, expiry = self._issued.get(token, (None, 0))
        if scheme.lower() in ("bearer", "token") and time.time() < expiry:
            if caller.kind == "installation" and caller.scope.suspended_at:
                raise RefusalError(403, "This installation has been suspended")
            return caller
        if scheme.lower() == "bearer" and self._is_app_jwt(token):
            return Caller("app")
        raise RefusalError(401, "Bad credentials")

    def _is_app_jwt(self, token):
        issuers = (str(self._world.app_id), self._world.client_id)
        try:
            claims = jwt.decode(
                token, self._world.public_key, ["RS256"], issuer=issuers, options={"require": ["iat", "exp"]}
            )
        except jwt.InvalidTokenError:
            return False
        return claims["exp"] <= time.time() + LONGEST_JWT_SECONDS

    def _issue(self, prefix, caller, seconds):
        token = prefix + secrets.token_hex(20)
        self._issued[token] = caller, time.time() + seconds
        return token
