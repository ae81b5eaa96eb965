"""The JSON that REST answers and webhooks carry, about as large as the real thing."""

import zlib
from urllib.parse import quote

USER_LINKS = "events followers following gists organizations received_events repos starred subscriptions"
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
    languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams
    trees"""
RIGHTS_BY_ROLE = {"read": "pull", "triage": "triage", "write": "push", "maintain": "maintain", "admin": "admin"}


def timestamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _links(url, names):
    return {"url": url} | {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _identity(kind, id):
    return {"id": id, "node_id": f"{kind}_{id}"}


def _times(subject):
    return {"created_at": timestamp(subject.created_at), "updated_at": timestamp(subject.updated_at)}


def repository_url(repo):
    return f"{repo.world.api_url}/repos/{repo.full_name}"


def user(world, login):
    login = "ghost" if login in world.deleted_users else login
    return {
        "login": login,
        **_identity("U", zlib.crc32(login.encode())),
        "type": "Bot" if login.endswith("[bot]") else "User",
        "site_admin": False,
        "gravatar_id": "",
        "avatar_url": f"{world.url}/avatars/{quote(login)}",
        "html_url": f"{world.url}/{quote(login)}",
        **_links(f"{world.api_url}/users/{quote(login)}", USER_LINKS),
    }


def rights(role):
    return {right: role is not None and role.reaches(name) for name, right in RIGHTS_BY_ROLE.items()}


def repository_stub(repo):
    return {**_identity("R", repo.id), "name": repo.name, "full_name": repo.full_name, "private": repo.private}


def repository(repo):
    return {
        **repository_stub(repo),
        "owner": user(repo.world, repo.owner) | {"type": "Organization"},
        "html_url": f"{repo.world.url}/{repo.full_name}",
        "description": None,
        "fork": False,
        "archived": repo.archived,
        "visibility": "private" if repo.private else "public",
        "default_branch": repo.default_branch,
        "created_at": timestamp(repo.created_at),
        **_links(repository_url(repo), REPOSITORY_LINKS),
    }


def label(repo, label):
    return {
        **_identity("LA", label.id),
        "url": f"{repository_url(repo)}/labels/{quote(label.name)}",
        "name": label.name,
        "description": label.description,
        "color": "ededed",
        "default": False,
        "archived_at": timestamp(label.archived_at),
        "archived_by": label.archived_at and user(repo.world, repo.owner),
    }


def issue(issue):
    repo = issue.repository
    page = f"{repo.world.url}/{repo.full_name}/{'pull' if issue.is_pull_request else 'issues'}/{issue.number}"
    pull_request = {
        "url": f"{repository_url(repo)}/pulls/{issue.number}",
        "html_url": page,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
    }
    return {
        **_identity("I", issue.id),
        **_links(f"{repository_url(repo)}/issues/{issue.number}", "comments events labels timeline"),
        "repository_url": repository_url(repo),
        "html_url": page,
        "number": issue.number,
        "title": issue.title,
        "body": issue.body or None,
        "user": user(repo.world, issue.author),
        "author_association": "NONE",  # As it is even for an organization's private members.
        "labels": [label(repo, each) for each in issue.labels],
        "state": "open" if issue.is_open else "closed",
        "state_reason": issue.state_reason,
        "locked": issue.locked,
        "assignee": None,
        "assignees": [],
        "milestone": None,
        "comments": len(issue.comments),
        **_times(issue),
        "closed_at": timestamp(issue.closed_at),
        **({"pull_request": pull_request} if issue.is_pull_request else {}),
    }


def comment(comment):
    repo = comment.issue.repository
    return {
        **_identity("IC", comment.id),
        "url": f"{repository_url(repo)}/issues/comments/{comment.id}",
        "html_url": f"{repo.world.url}/{repo.full_name}/issues/{comment.issue.number}#issuecomment-{comment.id}",
        "issue_url": f"{repository_url(repo)}/issues/{comment.issue.number}",
        "body": comment.body,
        "user": user(repo.world, comment.author),
        "author_association": "NONE",
        **_times(comment),
    }


def reaction(world, reaction):
    login, content = reaction
    return {"content": content, "user": user(world, login)}


def event(repo, event):
    """A duplicate mark does not name its target here."""
    return {
        **_identity("E", event.id),
        "url": f"{repository_url(repo)}/issues/events/{event.id}",
        "event": event.kind,
        "actor": None if event.actor in repo.world.deleted_users else user(repo.world, event.actor),
        "commit_id": None,
        "commit_url": None,
        "performed_via_github_app": None,
        "created_at": timestamp(event.created_at),
        **({"label": {"name": event.label_name, "color": "ededed"}} if event.label else {}),
    }


def app(world):
    return {
        **_identity("A", world.app_id),
        "slug": world.slug,
        "name": world.slug,
        "client_id": world.client_id,
        "owner": user(world, world.app_owner),
        "html_url": f"{world.url}/apps/{world.slug}",
        "permissions": world.permissions,
        "events": world.events,
    }


def installation(installation):
    world = installation.world
    return {
        "id": installation.id,
        "app_id": world.app_id,
        "app_slug": world.slug,
        "account": user(world, installation.account) | {"type": "Organization"},
        "target_type": "Organization",
        "repository_selection": "selected",
        "permissions": world.permissions,
        "events": world.events,
        "created_at": timestamp(installation.created_at),
        "suspended_at": timestamp(installation.suspended_at),
    }
