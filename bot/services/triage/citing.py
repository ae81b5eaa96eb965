"""Classifying an issue so that it cites only what is still there and still public."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from bot.core.duplicates import Resolution, find_resolution
from bot.core.verdict import Match, Relation
from bot.github import RepositoryClient
from bot.github.errors import Gone, Moved
from bot.services.classify.classifier import Classifier
from bot.services.context import NO_INSTALLATION
from bot.services.repositories import visibility
from bot.services.triage.observing import forget_if_gone
from bot.services.triage.visit import Visit
from bot.store import counters, issues, repositories
from bot.store.contents import Classification, Contents
from bot.store.counters import Counter
from bot.store.issues import Issue
from bot.store.repositories import Repository


async def load_classifier(visit: Visit) -> Classifier:
    for name in visit.repository.settings.upstreams:
        upstream = await visit.database.read(repositories.named, name)
        if upstream and visibility.is_unfollowed(upstream):
            await visibility.check(visit.database, upstream, _client(visit, upstream))
    return await visit.database.read(Classifier.load, visit.context, visit.repository)


async def classify(
    visit: Visit, classifier: Classifier, issue: Issue, stored: Contents, *, afresh: bool, shows_weak: bool
) -> Classification:
    """A match whose deletion no event may have reported is looked up first."""
    while True:
        classification = await asyncio.to_thread(classifier.classify, issue, stored, afresh=afresh)
        shown = [match for match in classification.matches if shows_weak or match.relation is not Relation.WEAK]
        doubtful = await visit.database.read(_doubtful, visit, shown) if shown else []
        gone = [await forget_if_gone(visit.database, home, _client(visit, home), number) for home, number in doubtful]
        if not any(gone):
            matches = [await _unless_never_fixed(visit, match) for match in classification.matches]
            return classification.model_copy(update={"matches": tuple(matches)})


async def _unless_never_fixed(visit: Visit, match: Match) -> Match:
    """Only a bug that was fixed can come back, and the store does not keep GitHub's reason for closing."""
    if match.relation is not Relation.RECURRENCE:
        return match
    home = await visit.database.read(repositories.named, match.repository) if match.repository else visit.repository
    with suppress(Gone, Moved):
        closed = home and await _client(visit, home).issue(match.number)
        if closed and find_resolution((), closed.state_reason) is not Resolution.FIXED:
            return replace(match, relation=Relation.RELATED)
    return match


def _doubtful(connection: Connection, visit: Visit, matches: list[Match]) -> list[tuple[Repository, int]]:
    identity, found = counters.get(connection, Counter.IDENTITY), []
    for match in matches:
        home = repositories.named(connection, match.repository) if match.repository else visit.repository
        issue = issues.find(connection, home.id, match.number) if home else None
        if home and issue and issue.is_from_github:
            sends_events = home.is_served and visit.context.app is not None
            if not sends_events or issue.is_unchecked(identity):
                found.append((home, match.number))
    return found


def _client(visit: Visit, tracker: Repository) -> RepositoryClient:
    """An installation's token reads any public repository."""
    return visit.context.github.repository(visit.repository.installation_id or NO_INSTALLATION, tracker.name)
