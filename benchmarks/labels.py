"""What labelling costs: reading and ranking a report, loading the profiles, and training on a long history."""

import random
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import REPOSITORY, generate, read_corpus
from bot.core.components import find_components
from bot.core.labels import KnownLabels, Labeller, TrainingExample, gather_evidence
from bot.core.pipeline import read
from bot.core.profiles import choose_profile
from bot.core.rules import Rules
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from bot.learn import train
from bot.services.history.exports import ExportedIssue

RULES = Rules(repository=REPOSITORY)
DISTINCT_EXAMPLES = 8_000  # More than training keeps; a longer history repeats them.
COLD_START = """
import time
from bot.core.components import find_components
from bot.core.text.document import parse
from bot.core.labels import Labeller
from bot.core.profiles import choose_profile
from bot.core.rules import Rules
from bot.core.text.thread import Thread
document = parse(Thread("[MLIR] It crashes", "mlir-opt in.mlir --cse"))
start = time.process_time()
find_components(document, None, None, choose_profile(document, Rules()))
Labeller(Rules(repository="llvm/llvm-project"))
print(time.process_time() - start)
"""


def run(options: Options) -> Iterator[Figure]:
    corpus = options.data / "corpus/llvm-project.jsonl.gz"
    issues = read_corpus(corpus)[: 200 if options.quick else None]
    labels = frozenset(label for issue in issues for label in issue.labels)
    labeller = Labeller(
        RULES,
        KnownLabels(labels),
        model=train([_example(issue) for issue in issues], Labeller(RULES, KnownLabels(labels))),
    )

    times = [_label_seconds(_thread(issue), labeller) for issue in issues if "crash" in issue.labels]
    yield Figure("components and labels of a crash report, median", 1000 * median(times), "ms", at_most=0.7)
    for size in (100_000,) if options.quick else (1_000_000, 10_000_000):
        thread = Thread("[" * 200, "mlir::vector::f --convert-a-to-b lib/Dialect/A/b.cpp " * (size // 53))
        yield Figure(f"the same for {size:,} characters of names", 1000 * _label_seconds(thread, labeller), "ms")
    starts = [float(subprocess.check_output([sys.executable, "-c", COLD_START])) for _ in range(5)]
    yield Figure("loading and indexing LLVM's profile in a new process", 1000 * median(starts), "ms", at_most=40)

    distinct = [_example(issue) for issue in generate(corpus, 300 if options.quick else DISTINCT_EXAMPLES)]
    for count in (1_000,) if options.quick else (10_000, 100_000):
        history = random.Random(0).choices(distinct, k=count)
        yield from _training(f"training on {count:,} issues", partial(train, history, labeller))


def _training(name: str, learn: Callable) -> Iterator[Figure]:
    start = time.process_time()
    model = learn()
    yield Figure(f"{name}: CPU time", time.process_time() - start, "s", at_most=30)
    yield Figure(f"{name}: stored model", len(model.to_bytes()) / 2**20, "MB")
    tracemalloc.start()
    learn()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Figure(f"{name}: peak allocation", peak / 2**20, "MB", at_most=300)


def _thread(issue: ExportedIssue) -> Thread:
    return Thread(issue.title, issue.body)


def _example(issue: ExportedIssue) -> TrainingExample:
    return TrainingExample(read(_thread(issue), RULES).evidence, frozenset(issue.labels))


def _label_seconds(thread: Thread, labeller: Labeller) -> float:
    document, reading = parse(thread), read(thread, RULES)
    start = time.process_time()
    profile = choose_profile(document, RULES)
    components = find_components(document, reading.failure, reading.reproducer, profile)
    labeller.rank(gather_evidence(document, reading.failure, reading.reproducer, components, profile))
    return time.process_time() - start
