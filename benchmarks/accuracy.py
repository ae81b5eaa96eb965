"""Replay's accuracy on real trackers, by the data's own scorer, beside TF-IDF and BM25 as duplicate finders."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import read_corpus
from bot.core.rules import Rules
from bot.core.verdict import Relation
from bot.services.history.exports import ExportedIssue
from bot.services.history.replay import replay

# For each tracker: the scorer's section and figure, with the least and the most that it should be.
TARGETS: dict[str, list[tuple[str, str, float | None, float | None]]] = {
    "llvm-project": [
        ("labels_crash", "top1", 0.85, None),
        ("labels_crash", "applied_precision", 0.93, None),
        ("labels_crash", "applied_coverage", 0.67, None),
        ("labels_mlir", "top1", 0.82, None),
        ("duplicates", "recall@3", 0.87, None),
        ("duplicates", "flagged_likely", 0.55, None),
        ("duplicates", "false_alarms", None, 0.01),
        ("duplicates", "issues_with_a_likely_match", None, 0.2),
    ],
    "rust": [("duplicates", "recall@3", 0.78, None)],
    "tensorflow": [("labels_all", "top1", 0.65, None)],
}
PEER_LIKELY = 0.7  # Of an issue's similarity to itself.
BM25_K1, BM25_B = 1.2, 0.75


def run(options: Options) -> Iterator[Figure]:
    yield from _builds(options.data / "reduce")
    for tracker in ["tensorflow"] if options.quick else TARGETS:
        corpus = options.data / "corpus" / f"{tracker}.jsonl.gz"
        start = time.perf_counter()
        verdicts = _output([sys.executable, "-m", "bot", "replay", str(corpus), "--json"])
        yield Figure(f"{tracker}: replay", time.perf_counter() - start, "s", at_most=40)
        scores = _score(options, corpus, verdicts)
        for section, name, least, most in TARGETS[tracker]:
            yield Figure(f"{tracker}: {section} {name}", scores[section][name], at_least=least, at_most=most)
        if compared := [name for section, name, *_ in TARGETS[tracker] if section == "duplicates"]:
            for peer, similarities in (("TF-IDF", _tf_idf), ("BM25", _bm25)):
                scores = _score(options, corpus, _peer_verdicts(corpus, similarities))
                yield from (Figure(f"{tracker}: {name} of {peer}", scores["duplicates"][name]) for name in compared)


def _builds(cases: Path) -> Iterator[Figure]:
    """Each build's output of each case is filed as an issue. Only those of one case should match."""
    outputs = sorted(cases.glob("*/output-*.txt"))
    pairs = {(a, b) for a, b in combinations(outputs, 2) if a.parent == b.parent}
    for name, with_input in (("output alone", False), ("with the input", True)):
        issues = []
        for number, output in enumerate(outputs, 1):
            pasted = [*output.parent.glob("input.*"), output] if with_input else [output]
            body = "".join(f"```\n{file.read_text()}\n```\n" for file in pasted)
            issues.append(ExportedIssue(number=number, title="", body=body))
        likely = {
            (outputs[match.number - 1], outputs[result.issue.number - 1])
            for result in replay(issues, Rules())
            for match in result.verdict.matches
            if match.relation is Relation.LIKELY
        }
        yield Figure(f"Builds of one bug called likely, {name}", len(likely & pairs), f"of {len(pairs)} pairs")
        yield Figure(f"Builds of two bugs called likely, {name}", len(likely - pairs), "pairs", at_most=0)


def _score(options: Options, corpus: Path, verdicts: str) -> Any:
    return json.loads(_output([sys.executable, str(options.data / "score.py"), "replay", str(corpus)], verdicts))


def _output(command: list[str], stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def _peer_verdicts(corpus: Path, similarities: Callable[[list[str]], np.ndarray]) -> str:
    """The peers take their term statistics from the whole file, which replay may not."""
    issues = read_corpus(corpus)
    lines = []
    for place, row in enumerate(similarities([f"{issue.title}\n{issue.body}" for issue in issues])):
        duplicates = [
            {"number": issues[earlier].number, "likely": bool(row[earlier] >= PEER_LIKELY * row[place])}
            for earlier in np.argsort(-row[:place])[:10]
        ]
        lines.append(json.dumps({"number": issues[place].number, "labels": [], "duplicates": duplicates}))
    return "\n".join(lines)


def _tf_idf(texts: list[str]) -> np.ndarray:
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    return (vectors @ vectors.T).toarray()


def _bm25(texts: list[str]) -> np.ndarray:
    counts = CountVectorizer().fit_transform(texts).astype(float).tocoo()
    lengths = np.bincount(counts.row, counts.data)
    holders = np.bincount(counts.col)
    rarity = np.log1p((len(texts) - holders + 0.5) / (holders + 0.5))
    damping = BM25_K1 * (1 - BM25_B + BM25_B * lengths / lengths.mean())
    weights = counts.copy()
    weights.data = rarity[counts.col] * counts.data * (BM25_K1 + 1) / (counts.data + damping[counts.row])
    return (counts.sign() @ weights.T).toarray()
