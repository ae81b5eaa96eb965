"""REST: issues, and their labels, events, comments and reactions."""

from datetime import datetime
from functools import partial
from operator import attrgetter

from aiohttp import web

from tests.support.github import payloads
from tests.support.github.answers import (
    CALLER,
    RefusalError,
    RepositoryRoutes,
    check_write,
    invalid,
    moved,
    not_found,
    paged,
    readable_repository,
)
from tests.support.github.rest_repositories import check_label_name

MAX_COMMENT_LENGTH = 65_536
ISSUE = r"/issues/{issue_number:\d+}"
COMMENT = r"/issues/comments/{comment_id:\d+}"

route = RepositoryRoutes()


def _issue(request):
    repository = readable_repository(request, "issues")
    number = int(request.match_info["issue_number"])
    if number in repository.issues:
        return repository.issues[number]
    if number not in repository.departed:
        raise not_found()
    successor = repository.departed[number]
    if successor is None:
        raise RefusalError(410, "This issue was deleted")
    if not request[CALLER].can_read(successor.repository):
        raise not_found()
    rest = request.url.raw_path.rpartition(f"/issues/{number}")[2]
    raise moved(301, f"{payloads.repository_url(successor.repository)}/issues/{successor.number}{rest}")


def _writable(request, issue, role="triage"):
    check_write(request, issue.repository, "pull_requests" if issue.is_pull_request else "issues", role)
    if issue.locked:
        raise RefusalError(403, "Unable to write because issue is locked.")
    return issue


def _comment(request):
    comment = readable_repository(request, "issues").comments.get(int(request.match_info["comment_id"]))
    if comment is None:
        raise not_found()
    return comment


def _writable_comment(request, role="write"):
    comment = _comment(request)
    _writable(request, comment.issue, role)
    return comment


async def _comment_body(request):
    body = (await request.json())["body"]
    if not body.strip():
        raise invalid("IssueComment", "body", "unprocessable", "Body cannot be blank")
    if len(body) > MAX_COMMENT_LENGTH:
        raise invalid("IssueComment", "body", "unprocessable", "Body is too long (maximum is 65536 characters)")
    return body


def _labels_of(issue):
    return web.json_response([payloads.label(issue.repository, label) for label in issue.labels])


@route("GET", "/issues")
async def list_issues(request):
    query = request.query
    issues = list(readable_repository(request, "issues").issues.values())
    if (state := query.get("state", "open")) != "all":
        issues = [issue for issue in issues if issue.is_open == (state == "open")]
    if "since" in query:
        since = datetime.fromisoformat(query["since"])
        issues = [issue for issue in issues if issue.updated_at >= since]
    issues.sort(key=attrgetter(f"{query.get('sort', 'created')}_at", "number"), reverse=query.get("direction") != "asc")
    return paged(request, issues, payloads.issue, cursor="after")


@route("GET", ISSUE)
async def get_issue(request):
    return web.json_response(payloads.issue(_issue(request)))


@route("PATCH", ISSUE)
async def change_state(request):
    """The reason is ignored unless the state changes."""
    change = await request.json()
    issue, by = _writable(request, _issue(request)), request[CALLER].login
    if change.get("state") == "open" and not issue.is_open:
        issue.reopen(by=by)
    elif change.get("state") == "closed" and issue.is_open:
        if change.get("state_reason") == "duplicate":
            issue.close_as_duplicate(_original(issue, change.get("duplicate_issue_id")), by=by)
        else:
            issue.close(change.get("state_reason") or "completed", by=by)
    return web.json_response(payloads.issue(issue))


def _original(duplicate, id):
    for repository in duplicate.world.repositories.values():
        for issue in repository.issues.values():
            if issue.id == id and issue is not duplicate and not issue.is_pull_request:
                return issue
    raise invalid("Issue", "duplicate_issue_id", "invalid")


@route("GET", f"{ISSUE}/events")
async def list_events(request):
    issue = _issue(request)
    return paged(request, issue.events, partial(payloads.event, issue.repository))


@route("POST", f"{ISSUE}/labels")
async def add_labels(request):
    names = (await request.json())["labels"]
    issue = _writable(request, _issue(request))
    for name in names:
        check_label_name(name)
        if (label := issue.repository.find_label(name)) and label.archived_at:
            raise invalid("Label", "name", "invalid", f"{name} is archived")
    issue.label(*names, by=request[CALLER].login)
    return _labels_of(issue)


@route("DELETE", ISSUE + "/labels/{name:[^/]+}")
async def remove_label(request):
    issue, name = _writable(request, _issue(request)), request.match_info["name"]
    if issue.repository.find_label(name) not in issue.labels:
        raise RefusalError(404, "Label does not exist")
    issue.unlabel(name, by=request[CALLER].login)
    return _labels_of(issue)


@route("GET", f"{ISSUE}/comments")
async def list_comments(request):
    return paged(request, _issue(request).comments, payloads.comment)


@route("POST", f"{ISSUE}/comments")
async def create_comment(request):
    body = await _comment_body(request)
    comment = _writable(request, _issue(request), "read").comment(body, by=request[CALLER].login)
    return web.json_response(payloads.comment(comment), status=201)


@route("PATCH", COMMENT)
async def update_comment(request):
    body = await _comment_body(request)
    comment = _writable_comment(request)
    if body != comment.body:
        comment.edit(body, by=request[CALLER].login)
    return web.json_response(payloads.comment(comment))


@route("DELETE", COMMENT)
async def delete_comment(request):
    _writable_comment(request).delete(by=request[CALLER].login)
    return web.Response(status=204)


@route("POST", f"{COMMENT}/reactions")
async def react(request):
    login, content = request[CALLER].login, (await request.json())["content"]
    comment = _writable_comment(request, "read")
    is_new = (login, content) not in comment.reactions
    if is_new:
        comment.reactions.append((login, content))
    return web.json_response(payloads.reaction(comment.issue.world, (login, content)), status=201 if is_new else 200)


@route("GET", f"{COMMENT}/reactions")
async def list_reactions(request):
    comment = _comment(request)
    return paged(request, comment.reactions, partial(payloads.reaction, comment.issue.world))
