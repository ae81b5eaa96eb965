"""Duplicate search at 10k and 100k issues, against a scikit-learn TF-IDF cosine query over the same issues."""

import multiprocessing
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import generate, read_corpus
from bot.core.duplicates import Entry, take_fingerprint
from bot.core.failures import find_failures
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from bot.index import Index
from bot.services.classify.matching import find_matches
from bot.services.history.exports import ExportedIssue

QUERIES = 200
BATCH = 2000
HUGE_LOG_CHARACTERS = 10_000_000
Item = TypeVar("Item")


def run(options: Options) -> Iterator[Figure]:
    yield from _fingerprints(options.data / "corpus" / "llvm-project.jsonl.gz")
    small, large = (500, 5000) if options.quick else (10_000, 100_000)
    issues = list(generate(options.data / "corpus", large + QUERIES))
    with multiprocessing.Pool() as pool:
        entries = pool.map(_as_entry, issues, chunksize=500)
    queries = entries[large:]

    query_ms, feed_seconds = {}, {}
    for size in (small, large):
        folder = options.scratch / str(size)
        feed_seconds[size] = _feed(folder, entries[:size])
        with closing(Index(folder)) as index:
            yield Figure(f"Open an index of {size:,}", _median_ms(lambda index: index.revision, [index]), "ms")
            query_ms[size] = _median_ms(lambda query: find_matches(index, query), queries)
            yield Figure(f"Query at {size:,}, median", query_ms[size], "ms")
            yield from _live_updates(index, entries[:size], queries)
        yield Figure(f"Index of {size:,} on disk", sum(f.stat().st_size for f in folder.rglob("*")) / 1e6, "MB")

    peer_ms = _tf_idf_query_ms(issues[:large], issues[large:])
    yield Figure(f"TF-IDF cosine query at {large:,}, median", peer_ms, "ms")
    yield Figure("Query, over TF-IDF's", query_ms[large] / peer_ms, "x", at_most=None if options.quick else 0.5)
    yield Figure(f"Query at {large:,}, over that at {small:,}", query_ms[large] / query_ms[small], "x", at_most=3)
    yield Figure(f"Feed {large:,} entries", feed_seconds[large], "s")
    growth = (feed_seconds[large] / large) / (feed_seconds[small] / small)
    yield Figure(f"Feeding time for each entry at {large:,}, over that at {small:,}", growth, "x", at_most=2)


def _fingerprints(corpus: Path) -> Iterator[Figure]:
    documents = [parse(Thread(issue.title, issue.body)) for issue in read_corpus(corpus)]
    crashes = [(document, failures) for document in documents if (failures := find_failures(document))]
    elapsed = _median_ms(lambda crash: take_fingerprint(*crash, None), crashes)
    yield Figure("Fingerprint of a crash report, median", elapsed, "ms", at_most=0.5)
    document, failures = crashes[0]
    huge = parse(Thread(document.title, document.text * (HUGE_LOG_CHARACTERS // len(document.text))))
    yield Figure(
        "Fingerprint of a 10 MB log",
        _median_ms(lambda log: take_fingerprint(log, failures, None), [huge]),
        "ms",
        at_most=50,
    )


def _as_entry(issue: ExportedIssue) -> Entry:
    document = parse(Thread(issue.title, issue.body))
    fingerprint = take_fingerprint(document, find_failures(document), None)
    state = (issue.created_at, issue.closed_at, issue.is_open, issue.duplicate_of)
    return Entry(issue.number, 1, issue.number, fingerprint, *state)


def _feed(folder: Path, entries: Sequence[Entry]) -> float:
    start = time.perf_counter()
    with closing(Index(folder)) as index:
        for first in range(0, len(entries), BATCH):
            index.update(entries[first : first + BATCH], (), first + 1)
    return time.perf_counter() - start


def _live_updates(index: Index, stored: Sequence[Entry], new: Sequence[Entry]) -> Iterator[Figure]:
    """Each event adds an issue, closes an old one and asks a query. There are enough to force a commit."""
    start = time.perf_counter()
    for entry, old in zip(new, stored, strict=False):
        index.update([entry, replace(old, is_open=False)], (), entry.number)
        find_matches(index, entry)
    yield Figure(f"Update and query at {len(stored):,}, mean", (time.perf_counter() - start) / len(new) * 1000, "ms")


def _tf_idf_query_ms(stored: Sequence[ExportedIssue], queries: Sequence[ExportedIssue]) -> float:
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    matrix = vectorizer.fit_transform(f"{issue.title}\n{issue.body}" for issue in stored)

    def best_ten(issue: ExportedIssue) -> object:
        # The rows have unit length, so a product is the cosine, without `cosine_similarity` normalising them again.
        scores = (matrix @ vectorizer.transform([f"{issue.title}\n{issue.body}"]).T).toarray().ravel()
        return np.argpartition(-scores, 10)[:10]

    return _median_ms(best_ten, queries)


def _median_ms(action: Callable[[Item], object], items: Sequence[Item]) -> float:
    times = []
    for item in items:
        start = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - start)
    return median(times) * 1000
