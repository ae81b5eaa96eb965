"""Compiler Explorer's builds with assertions, as members of the pool. Every call blocks, and any thread may make it."""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import aiohttp
from cachetools import TTLCache

from bot.core.explorer.compilation import Compilation, compilation_of
from bot.core.explorer.compilers import AssertingCompiler, asserting_compilers
from bot.core.invocation.admission import admit
from bot.core.reproducer import Reproducer
from bot.core.runs import REMOTE, TRUNK, Build, Run, order_of
from bot.core.text.redaction import holds_credential
from bot.execution.explorer.client import COMPILE_SECONDS, ExplorerClient, ListedCompiler
from bot.execution.explorer.replies import run_of

MAX_REQUESTS = 12  # For one report in a day, of which one for each language is set aside for listing the builds.
_DAY_SECONDS = 24 * 60 * 60
_LARGEST_INPUT = 500_000
_CACHED_RUNS = 256
_COUNTED_REPORTS = 10_000
_VERSION = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,2}")


class Explorer:
    """`open_session` is called for each request, within an event loop. Its sessions must carry no credentials."""

    def __init__(
        self, url: str, open_session: Callable[[], aiohttp.ClientSession], clock: Callable[[], float] = time.time
    ) -> None:
        self._client = ExplorerClient(url, open_session, clock)
        self._clock = clock
        self._languages = tuple(dict.fromkeys(compiler.language for compiler in asserting_compilers()))
        self._listings = TTLCache[str, list[ListedCompiler]](len(self._languages), _DAY_SECONDS, clock)
        self._runs = TTLCache[tuple[str, str], Run](_CACHED_RUNS, _DAY_SECONDS, clock)
        self._requests = TTLCache[Hashable, int](_COUNTED_REPORTS, _DAY_SECONDS, clock)
        self._listing_lock, self._lock = threading.Lock(), threading.Lock()

    def builds(self) -> tuple[Build, ...]:
        """Trunk, then the releases from the newest. Empty while the service is down or has asked for a pause."""
        return tuple(sorted(self._offers(), key=lambda build: build.order, reverse=True))

    def for_report(self, report: Hashable) -> "ExplorerReport":
        """All handles for one `report`, such as a repository's id and an issue's number, share its requests."""
        return ExplorerReport(self, report)

    def requests_left(self, report: Hashable) -> int:
        with self._lock:
            return self._left(report)

    def run(self, report: Hashable, build: Build, reproducer: Reproducer, seconds: float) -> Run | None:
        ids = self._offers().get(build, {})
        compilation = compilation_of(reproducer, ids)
        if not compilation or not _may_be_sent(compilation):
            return None
        key = (build.key, compilation.case.reproducer.digest)
        with self._lock:
            if known := self._runs.get(key):
                return known
            if not self._left(report) or seconds <= 0:
                return None
            self._requests[report] = self._requests.get(report, 0) + 1
        reply = self._client.compile(ids[compilation.compiler], compilation, seconds)
        if not reply:
            return None
        run = run_of(reply, compilation, build)
        with self._lock:
            self._runs[key] = run
        return run

    def _left(self, report: Hashable) -> int:
        return MAX_REQUESTS - len(self._languages) - self._requests.get(report, 0)

    def _offers(self) -> dict[Build, dict[AssertingCompiler, str]]:
        """Each build, with the ids of its compilers."""
        listings = self._list()
        versions: dict[str, dict[AssertingCompiler, str]] = {}
        for compiler in asserting_compilers():
            for listed in listings.get(compiler.language, ()):
                if version := _version(compiler, listed):
                    versions.setdefault(version, {})[compiler] = listed.id
        return {self._build(version, ids): ids for version, ids in versions.items()}

    def _list(self) -> dict[str, list[ListedCompiler]]:
        listings = {}
        with self._listing_lock:
            for language in self._languages:
                listed = self._listings.get(language)
                if listed is None and (listed := self._client.compilers(language)) is not None:
                    self._listings[language] = listed
                listings[language] = listed or []
        return {} if self._client.is_paused else listings

    def _build(self, version: str, ids: dict[AssertingCompiler, str]) -> Build:
        day = datetime.fromtimestamp(self._clock(), UTC).date() if version == TRUNK else None  # It is built nightly.
        key = REMOTE + hashlib.sha256(f"{self._client.url} {version} {day}".encode()).hexdigest()[:32]
        tools = sorted({tool for compiler in ids for tool in compiler.tools})
        return Build(key, "llvm", version, has_assertions=True, tools=tuple(tools))


@dataclass(frozen=True, slots=True)
class ExplorerReport:
    """One report's use of Compiler Explorer."""

    explorer: Explorer
    report: Hashable

    @property
    def requests_left(self) -> int:
        return self.explorer.requests_left(self.report)

    def builds(self) -> tuple[Build, ...]:
        return self.explorer.builds()

    def run(self, build: Build, reproducer: Reproducer, candidate: str, seconds: float = COMPILE_SECONDS) -> Run | None:
        """None if the build cannot take it, no answer comes within `seconds`, or the report's requests are spent."""
        run = self.explorer.run(self.report, build, reproducer, seconds)
        return run and replace(run, candidate=candidate)


def _version(compiler: AssertingCompiler, listed: ListedCompiler) -> str | None:
    if listed.id == compiler.trunk:
        return TRUNK
    found = _VERSION.search(listed.semver or "")
    if not (found and compiler.releases and re.search(compiler.releases, listed.id)):
        return None
    return ".".join(map(str, (*order_of(found[0]), 0)[:3]))


def _may_be_sent(compilation: Compilation) -> bool:
    texts = (compilation.options, *compilation.case.reproducer.files.values())
    _, has_lost = admit(compilation.case.first)
    return not has_lost and sum(map(len, texts)) <= _LARGEST_INPUT and not any(map(holds_credential, texts))
