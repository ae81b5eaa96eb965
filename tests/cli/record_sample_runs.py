"""Rewrites the demo's recorded runs with the installed releases: `python -m tests.cli.record_sample_runs`."""

from contextlib import closing
from dataclasses import replace

from bot.cli.demo import SAMPLE, SAMPLE_RUNS
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.runs import bounded
from bot.core.text.thread import Thread
from bot.execution import Session, open_verifier
from bot.services.history.demo_data import RECORDED_RUNS
from bot.services.history.exports import read_export

NUMBERS = (100, 101, 104, 137, 156, 158)

if __name__ == "__main__":
    verifier, lines = open_verifier(), []
    for issue in (issue for issue in read_export(SAMPLE) if issue.number in NUMBERS):
        reading = read(Thread(issue.title, issue.body), Rules(issue.repo))
        with closing(Session(300)) as session:
            made = verifier.examine(session, reading.reported_failure, reading.candidates)
        kept = [replace(run, build=replace(run.build, folder=None), output=bounded(run.output, 9000)) for run in made]
        lines.append(RECORDED_RUNS.dump_json((issue.number, kept), exclude_defaults=True))
    SAMPLE_RUNS.write_bytes(b"\n".join(lines) + b"\n")
