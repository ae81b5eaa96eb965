"""The committed part of the index: the only module that knows tantivy."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import tantivy
from cachetools import LRUCache
from pydantic import TypeAdapter
from tantivy import DocAddress, Document, FieldType, Occur, Query

from bot.core.duplicates import Entry
from bot.index.checksums import verify_checksums

FORMAT = 4  # Raise this with any change to the schema, to `Entry` or to `Fingerprint.terms`.
WRITER_BYTES = 30_000_000
CACHED_ENTRIES = 4096
# tantivy's term counts include replaced documents until a merge. Up to this count they are checked one by one.
EXACT_COUNT_LIMIT = 500
_STATE = "state"  # The key of the one document that holds the format and the revision.
_EVERY_ISSUE = "*"


class Hit(NamedTuple):
    score: float
    number: int
    id: int
    address: DocAddress | None = None


class Segments:
    def __init__(self, path: Path | None) -> None:
        self._schema = _build_schema()
        self._codec = TypeAdapter(Entry)
        self._cache: LRUCache[int, Entry] = LRUCache(CACHED_ENTRIES)
        if path:
            path.mkdir(parents=True, exist_ok=True)
            verify_checksums(path)
        self._index = tantivy.Index(self._schema, str(path) if path else None)
        self._index.config_reader("manual")
        self._searcher = self._index.searcher()
        self.revision = self._read_revision()
        self._writer = self._index.writer(WRITER_BYTES, num_threads=1)

    def commit(self, entries: Iterable[Entry], removed_ids: Iterable[int], revision: int) -> None:
        """Apply the changes and record the revision, all or nothing."""
        for id_ in removed_ids:
            self._writer.delete_documents_by_term("key", str(id_))
            self._cache.pop(id_, None)
        for entry in entries:
            self._writer.add_document(self._as_document(entry))
        self._writer.delete_documents_by_term("key", _STATE)
        self._writer.add_document(Document(key=_STATE, payload=f"{FORMAT} {revision}".encode()))
        self._writer.commit()
        self._index.reload()
        self._searcher = self._index.searcher()
        self.revision = revision

    def close(self) -> None:
        self._writer.wait_merging_threads()

    def get(self, key: int | str) -> Entry | None:
        """The entry with this id, or at this `place`."""
        hits = self._searcher.search(self._term("key", str(key)), 1, count=False).hits
        return self._decode(hits[0][1]) if hits else None

    def load(self, id_: int, address: DocAddress) -> Entry:
        if (entry := self._cache.get(id_)) is None:
            entry = self._cache[id_] = self._decode(address)
        return entry

    def count(self, repository_id: int, terms: Iterable[str]) -> tuple[int, dict[str, int]]:
        """How many issues the repository has, and how many of them hold each term."""
        every_issue = _scoped(repository_id, _EVERY_ISSUE)
        written, alive = self._searcher.doc_freq("terms", every_issue), self._count_alive(every_issue)
        counts = {}
        for term in terms:
            scoped = _scoped(repository_id, term)
            count = self._searcher.doc_freq("terms", scoped)
            if count and alive < written:
                count = self._count_alive(scoped) if count <= EXACT_COUNT_LIMIT else count * alive // written
            counts[term] = count
        return alive, counts

    def search(
        self, repository_id: int, weights: Mapping[str, int], *, below: int, hidden: Collection[int], limit: int
    ) -> list[Hit]:
        """The entries whose terms weigh most. tantivy's own scores would depend on other repositories' text."""
        query = Query.boolean_query(
            [
                (Occur.Should, Query.const_score_query(self._term("terms", _scoped(repository_id, term)), weight))
                for term, weight in weights.items()
            ]
        )
        hits = self._hits(query, limit + len(hidden))
        wanted = [hit for hit in hits if hit.number < below and hit.id not in hidden]
        if len(wanted) < limit // 2 and len(hits) >= limit:
            # Filtering first is slower, and only an old issue has this many later ones in the way.
            earlier = Query.range_query(self._schema, "number", FieldType.Integer, 0, below, include_upper=False)
            hits = self._hits(query.and_must_match(Query.const_score_query(earlier, 0)), limit + len(hidden))
            wanted = [hit for hit in hits if hit.id not in hidden]
        return wanted

    def _hits(self, query: Query, limit: int) -> list[Hit]:
        found = self._searcher.search(query, limit, count=False).hits
        addresses = [address for _, address in found]
        numbers, ids = (self._searcher.fast_field_values(field, addresses) for field in ("number", "id"))
        return [
            Hit(score, int(number or 0), int(id_ or 0), address)
            for (score, address), number, id_ in zip(found, numbers, ids, strict=True)
        ]

    def _count_alive(self, scoped_term: str) -> int:
        count: int = self._searcher.search(self._term("terms", scoped_term), 1).count  # type: ignore[attr-defined]
        return count

    def _term(self, field: str, text: str) -> Query:
        return Query.term_query(self._schema, field, text, "basic")

    def _payload(self, address: DocAddress) -> bytes:
        payload: bytes = self._searcher.doc(address)["payload"][0]
        return payload

    def _decode(self, address: DocAddress) -> Entry:
        return self._codec.validate_json(self._payload(address))

    def _as_document(self, entry: Entry) -> Document:
        keys = [str(entry.id), place(entry.repository_id, entry.number)]
        terms = " ".join([_scoped(entry.repository_id, term) for term in (_EVERY_ISSUE, *entry.fingerprint.terms())])
        return Document(key=keys, id=entry.id, number=entry.number, terms=terms, payload=self._codec.dump_json(entry))

    def _read_revision(self) -> int:
        hits = self._searcher.search(self._term("key", _STATE), 1).hits
        format_, revision = map(int, self._payload(hits[0][1]).split()) if hits else (FORMAT, 0)
        if format_ != FORMAT:
            raise ValueError("another version of the bot wrote it")
        return revision


def place(repository_id: int, number: int) -> str:
    """The key that finds an issue by its number."""
    return f"{repository_id}#{number}"


def _scoped(repository_id: int, term: str) -> str:
    """Each repository has its own vocabulary, so no search or count can cross into another."""
    return f"{repository_id}/{term}"


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("key", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="basic")
    builder.add_integer_field("id", fast=True)
    builder.add_integer_field("number", fast=True)
    builder.add_bytes_field("payload", stored=True)
    return builder.build()
