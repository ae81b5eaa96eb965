"""GraphQL: queries are really executed, over dictionaries whose callable values resolve lazily."""

import functools
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import graphql
from aiohttp import web

from tests.support.github.answers import WORLD, caller_of
from tests.support.github.contract import published_graphql_schema
from tests.support.github.payloads import timestamp

LARGEST_PAGE = 100

_parse = functools.cache(graphql.parse)


@functools.cache
def own_schema():
    return graphql.build_schema(Path(__file__).with_name("schema.graphql").read_text())


@functools.cache
def _mistakes(schema, query):
    return graphql.validate(schema, _parse(query))


def _error(kind, message):
    return graphql.GraphQLError(message, extensions={"type": kind})


async def answer_query(request):
    github, caller = request.config_dict[WORLD], caller_of(request, "installation", "workflow", "person")
    asked = await request.json()
    schema = (github.validate and published_graphql_schema()) or own_schema()
    if mistakes := _mistakes(schema, asked["query"]):
        github.violations += [f"GraphQL: {mistake.message}" for mistake in mistakes]
        return web.json_response({"errors": [mistake.formatted for mistake in mistakes]})
    root = _Resolver(github, caller).root()
    result = graphql.execute_sync(schema, _parse(asked["query"]), root, variable_values=asked.get("variables"))
    errors = [error.formatted | error.extensions for error in result.errors or ()]
    github.violations += [f"GraphQL: {error['message']}" for error in errors if "type" not in error]
    if any(error.get("type") == "TIMEOUT" for error in errors):
        return web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html")
    return web.json_response({"data": result.data} | ({"errors": errors} if errors else {}))


def _connection(items, render, first, after, position=lambda item: item.id):
    """Cursors name a position, not an offset, so they hold when earlier items are deleted."""
    if first is None or not 0 < first <= LARGEST_PAGE:
        raise graphql.GraphQLError(f"`first` must be from 1 to {LARGEST_PAGE}")
    if after and not after.isdecimal():
        raise _error("INVALID_CURSOR_ARGUMENTS", f"`{after}` does not appear to be a valid cursor.")
    rest = [item for item in items if position(item) > int(after)] if after else items
    page = rest[:first]
    return {
        "totalCount": len(items),
        "nodes": [render(item) for item in page],
        "pageInfo": {"hasNextPage": len(rest) > first, "endCursor": str(position(page[-1])) if page else None},
    }


class _Resolver:
    def __init__(self, github, caller):
        self._github = github
        self._caller = caller

    def root(self):
        quota = self._github.quotas.of(self._caller, "graphql")
        reset_at = timestamp(datetime.fromtimestamp(quota.reset_at, UTC))
        return {"rateLimit": {"remaining": quota.remaining, "resetAt": reset_at}, "repository": self._find_repository}

    def _find_repository(self, info, owner, name, **_):
        repository = self._github.names.get(f"{owner}/{name}".lower())  # Old names work too.
        if repository is None or not self._caller.can_read(repository, "issues"):
            raise _error("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return self._repository(repository)

    def _repository(self, repository):
        return {
            "id": f"R_{repository.id}",
            "issue": partial(self._find_issue, repository),
            "issues": partial(self._issues, repository),
        }

    def _find_issue(self, repository, info, number):
        issue = repository.issues.get(number)
        if issue is None or issue.is_pull_request:
            raise _error("NOT_FOUND", f"Could not resolve to an Issue with the number of {number}.")
        return self._issue(issue)

    def _issues(self, repository, info, first=None, after=None, **options):
        if first and first > self._github.graphql_times_out_above:
            raise _error("TIMEOUT", "The query took too long.")
        issues = [issue for issue in repository.issues.values() if not issue.is_pull_request]
        if since := options.get("filterBy", {}).get("since"):
            issues = [issue for issue in issues if issue.updated_at >= datetime.fromisoformat(since)]
        order = options.get("orderBy", {"field": "CREATED_AT", "direction": "ASC"})
        attribute, sign = order["field"].lower(), 1 if order["direction"] == "ASC" else -1

        def position(issue):
            return 10**20 + sign * (int(getattr(issue, attribute).timestamp()) * 10**9 + issue.number)

        return _connection(sorted(issues, key=position), self._issue, first, after, position)

    def _issue(self, issue):
        fields = self._writing(issue) | {
            "__typename": "PullRequest" if issue.is_pull_request else "Issue",
            "number": issue.number,
            "repository": self._repository(issue.repository),
            "title": issue.title,
            "state": "OPEN" if issue.is_open else "CLOSED",
            "stateReason": lambda info, **_: issue.state_reason and issue.state_reason.upper(),
            "locked": issue.locked,
            "closedAt": timestamp(issue.closed_at),
            "duplicateOf": partial(self._link, issue.duplicate_of),
            "labels": partial(self._list, issue.labels, lambda label: {"name": label.name}),
            "comments": partial(self._list, issue.comments, self._writing),
            "timelineItems": partial(self._timeline, issue),
        }
        return fields | self._nulls(issue)

    def _nulls(self, issue_or_comment):
        """An error in a field that may not be null takes the whole node with it."""

        def null(kind, info, **_):
            if kind:
                raise _error(kind, "Something went wrong while executing your query.")

        planned = self._github.graphql_nulls.items()
        return {field: partial(null, kind) for (id, field), kind in planned if id == issue_or_comment.id}

    def _writing(self, issue_or_comment):
        return {
            "fullDatabaseId": str(issue_or_comment.id),
            "body": issue_or_comment.body or "",
            "author": self._actor(issue_or_comment.author),
            "createdAt": timestamp(issue_or_comment.created_at),
            "updatedAt": timestamp(issue_or_comment.updated_at),
        } | self._nulls(issue_or_comment)

    def _list(self, items, render, info, first=None, after=None, **_):
        return _connection(items, render, first, after)

    def _link(self, issue, info):
        if issue is None or issue.number not in issue.repository.issues:
            return None
        if not self._caller.can_read(issue.repository, "issues"):
            raise _error("FORBIDDEN", "Resource not accessible by integration")
        return self._issue(issue)

    def _timeline(self, issue, info, first=None, after=None, **options):
        events = [
            event
            for event in issue.events
            if f"{event.kind.upper()}_EVENT" in options["itemTypes"] and not (event.label and event.label.deleted)
        ]
        return _connection(events, self._event, first, after)

    def _event(self, event):
        return {
            "__typename": f"{event.kind.title().replace('_', '')}Event",
            "actor": self._actor(event.actor),
            "createdAt": timestamp(event.created_at),
            "label": event.label and {"name": event.label.name},
            "canonical": partial(self._link, event.canonical),
            "duplicate": partial(self._link, event.duplicate),
            "deletedCommentAuthor": self._actor(event.comment_author),
        }

    def _actor(self, login):
        """A bot's login has no suffix here."""
        if login is None or login in self._github.deleted_users:
            return None
        return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}
