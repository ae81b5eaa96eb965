"""What a search has found so far. With these it resumes, even if its builds have left the cache."""

import json
from contextlib import suppress

from bot.core.bisection import Probe
from bot.core.runs.results import Outcome
from bot.source.cache import SEAL, CacheSlot, write_whole


class SearchNotes:
    def __init__(self, entry: CacheSlot) -> None:
        self._file = entry.folder / "probes.json"
        self.probes: dict[str, Probe] = {}
        with suppress(FileNotFoundError, ValueError, TypeError):
            rows = json.loads(self._file.read_bytes())
            self.probes = {commit: Probe(commit, Outcome(outcome), reason) for commit, outcome, reason in rows}
        write_whole(entry.folder / SEAL, "0")

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {commit: probe.outcome for commit, probe in self.probes.items()}

    def add(self, probe: Probe) -> None:
        self.probes[probe.commit] = probe
        write_whole(self._file, json.dumps([(p.commit, p.outcome, p.reason) for p in self.probes.values()]))

    def discard(self) -> None:
        """The next search runs each commit afresh, in case one was skipped by chance."""
        self._file.unlink(missing_ok=True)
