"""Extraction's speed beside ClusterFuzz's stack parser, its coverage of real reports, and its growth with size."""

import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.figures import Figure, Options
from benchmarks.synthetic import read_corpus
from bot.cli.explain import classify
from bot.core.comment import render_comment
from bot.core.failures import find_failures
from bot.core.failures.failure import Failure
from bot.core.rules import Rules
from bot.core.text.document import parse
from bot.core.text.thread import Thread

PEER_FOLDER = Path(__file__).parents[1] / ".tools/clusterfuzz"
PEER_SECONDS = 1.0  # Of CPU time for one report. Stopping the peer there only flatters it.
REPORTS_A_TURN = 50

# Written apart from the product's own rules, so that they can catch it out.
CRASH_REPORT = re.compile(r"Assertion [`'].{0,2000}failed|Assertion failed: |Stack dump")
HANDLER_FRAME = re.compile(
    r"PrintStackTrace|SignalHandler|CleanupOnSignal|CrashRecovery|HandleAbort|report_fatal_error|llvm_unreachable"
    r"|^_*(GI_+)?(abort|raise|gsignal|pthread_kill|assert_fail|assert_rtn|restore_rt|sigtramp|nl_load_domain)|^libc\b"
)

FRAME = "#{0} 0x0000560000{0:06x} demo::Pass{0}::run(llvm::ArrayRef<int>) /src/lib/Demo/Pass.cpp:12:3\n"
ASSERTION = "demo-opt: /src/lib/Demo/Pass.cpp:12: void demo::run(): Assertion `size > 0' failed.\n"
# Each is repeated up to the size, in a code block and above one assertion.
FILLERS = {
    "warnings": "in.mlir:3:8: warning: this op is deprecated and will be removed\n",
    "errors": "in.mlir:3:8: error: 'demo.add' op requires the same type for all operands\n",
    "crashes": ASSERTION + "Stack dump:\n" + "".join(FRAME.format(number) for number in range(40)),
    "one word": "a",
    "one line of assertions": "Assertion `",
    "one line of brackets": "f<(",
    "one line of spaces": " ",
    "fences": "x\n```\n",
}


def run(options: Options) -> Iterator[Figure]:
    issues = read_corpus(options.data / "corpus/llvm-project.jsonl.gz")
    threads = [Thread(issue.title, issue.body or "") for issue in issues]
    reports = [thread for thread in threads if CRASH_REPORT.search(f"{thread.title}\n{thread.body}")]
    yield from _coverage(reports)
    yield from _speed(reports[:REPORTS_A_TURN] if options.quick else reports)
    yield from _growth(100_000 if options.quick else 10_000_000)


def _extract(thread: Thread) -> tuple[Failure, ...]:
    return find_failures(parse(thread))


def _explain(thread: Thread) -> str | None:
    return render_comment(classify(thread, Rules()))


def _coverage(reports: list[Thread]) -> Iterator[Figure]:
    found = [failures[0] for failures in map(_extract, reports) if failures]
    tops = [failure.frames[0].function or failure.frames[0].module or "" for failure in found if failure.frames]
    yield Figure("crash reports", len(reports))
    yield Figure("share that gives a failure", len(found) / len(reports), at_least=0.995)
    yield Figure("that start at a handler frame", sum(bool(HANDLER_FRAME.search(top)) for top in tops), at_most=0)


def _speed(reports: list[Thread]) -> Iterator[Figure]:
    contenders = (partial(_parse_with_peer, _load_peer()), _extract, _explain)
    for contender in contenders:
        contender(reports[0])
    # Taking turns spreads any change in the machine's speed evenly. Shorter turns would time a cold processor cache.
    timings: list[list[float]] = [[] for _ in contenders]
    for start in range(0, len(reports), REPORTS_A_TURN):
        for contender, seconds in zip(contenders, timings, strict=True):
            seconds += [_seconds(contender, report) for report in reports[start : start + REPORTS_A_TURN]]
    peer, extraction, explain = (1000 * median(seconds) for seconds in timings)
    yield Figure("median of ClusterFuzz's StackParser", peer, "ms")
    yield Figure("median of extraction", extraction, "ms")
    yield Figure("median of all of explain", explain, "ms")
    yield Figure("extraction is faster by", peer / extraction, "x", at_least=10)
    yield Figure("explain is faster by", peer / explain, "x", at_least=5)


def _growth(size: int) -> Iterator[Figure]:
    for name, filler in FILLERS.items():
        small, large = (_seconds(_explain, _filled(filler, length)) for length in (size // 10, size))
        yield Figure(f"explain on {size / 1e6:g} MB of {name}", large, "s")
        yield Figure("  against a tenth of that (10 is linear)", large / small, "x", at_most=20)


def _filled(filler: str, length: int) -> Thread:
    return Thread("Crash", f"```\n{filler * (length // len(filler))}\n{ASSERTION}```")


def _seconds(work: Callable[[Thread], object], thread: Thread) -> float:
    start = time.thread_time()
    work(thread)
    return time.thread_time() - start


def _load_peer() -> Any:
    # Its own old dependencies are kept apart, and come last so that they shadow none of the product's.
    sys.path.append(str(PEER_FOLDER))
    from clusterfuzz.stacktraces import StackParser

    signal.signal(signal.SIGVTALRM, _stop_peer)
    return StackParser()


def _parse_with_peer(peer: Any, thread: Thread) -> None:
    signal.setitimer(signal.ITIMER_VIRTUAL, PEER_SECONDS)
    with suppress(TimeoutError):
        peer.parse(thread.body)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _stop_peer(*_: object) -> None:
    raise TimeoutError
