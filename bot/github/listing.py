"""Which issues a repository has, and nothing else of them."""

from collections.abc import AsyncIterator
from datetime import datetime

from pydantic import AliasPath, Field

from bot.github.connection import Connection, parse
from bot.github.history_nodes import NodePage
from bot.github.models import GitHubModel

_QUERY = """
query Listing($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    issues(first: 100, after: $after, orderBy: {field: CREATED_AT, direction: DESC}) {
      total: totalCount pageInfo { hasNextPage endCursor } nodes { number created_at: createdAt }
    }
  }
}"""


class ListedIssue(GitHubModel):
    number: int
    created_at: datetime


class ListingPage(NodePage[ListedIssue]):
    total: int


class _Listing(GitHubModel):
    page: ListingPage = Field(validation_alias=AliasPath("data", "repository", "issues"))


async def newest_first(connection: Connection, full_name: str) -> AsyncIterator[ListingPage]:
    owner, _, name = full_name.partition("/")
    page = None
    while page is None or page.has_more:
        answer = await connection.query(_QUERY, {"owner": owner, "name": name, "after": page and page.cursor})
        page = parse(_Listing, answer).page
        yield page
