"""What the current `READING_VERSION` and `SIGNATURE_VERSION` give for the project's own reports, as digests.

    python -m tests.core.versions            records them in versions.json
    python -m tests.core.versions --release  also marks both versions as released, after which they cannot change

A report's key holds a digest of its text, so adding or editing a sample needs no new version.
"""

import hashlib
import json
import tomllib
from dataclasses import asdict
from pathlib import Path

import click

import bot
from bot.core.failures.signature import SIGNATURE_VERSION
from bot.core.pipeline import READING_VERSION, read
from bot.core.rules import Rules
from bot.core.text.thread import Thread
from tests.core.failures.samples import load_samples
from tests.core.reproduce import test_candidates, test_find

RECORD = Path(__file__).with_name("versions.json")
PACKAGE = Path(bot.__file__).parent
RUN_SETTINGS = ("driver", "writes_file", "input_last")  # Of a row in tools.toml. Reading never looks at them.


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=sorted).encode()).hexdigest()[:12]


def reports():
    yield from ((sample.name, sample.thread) for sample in load_samples())
    for issue in map(json.loads, (PACKAGE / "sample/tracker.jsonl").read_text(encoding="utf-8").splitlines()):
        yield f"sample {issue['number']}", Thread(issue["title"], issue["body"])
    for name, (typed, _) in test_find.TYPED.items():
        yield name, Thread("", test_find.block(typed) + test_find.block("Segmentation fault (core dumped)"))
    for name, (printed, expected) in test_find.PRINTED.items():
        yield name, Thread("", test_find.log(expected.split()[0], printed))
    for name, (body, _) in (test_find.CHOICES | test_find.INPUTS | test_candidates.PAIRS).items():
        yield name, Thread("", body)
    yield from ((name, Thread(title, body)) for name, (title, body, _) in test_find.ASSEMBLED.items())


def steering_data():
    """The core's data files, without their comments and without what only steers a run."""
    paths = (PACKAGE / "core").rglob("*.toml")
    data = {path.relative_to(PACKAGE).as_posix(): tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}
    tools = data.pop("core/invocation/tools.toml")["tools"]
    return data, [(name, {key: row[key] for key in row if key not in RUN_SETTINGS}) for name, row in tools.items()]


def current():
    """For each of the two constants, its value and its digests."""
    readings = {"the data files": digest(steering_data()), "SIGNATURE_VERSION": str(SIGNATURE_VERSION)}
    signatures = {}
    for name, thread in reports():
        key, reading = f"{name} {digest([thread.title, thread.body, thread.comments])[:6]}", read(thread, Rules())
        readings[key] = digest(asdict(reading))
        if reading.failure:
            signatures[key] = reading.failure.signature
    return {
        "READING_VERSION": {"version": READING_VERSION, "digests": readings},
        "SIGNATURE_VERSION": {"version": SIGNATURE_VERSION, "digests": signatures},
    }


def changed(recorded, now):
    return [key for key, value in now["digests"].items() if recorded["digests"].get(key, value) != value]


def updated(record, now, *, release=False):
    """The new record. It refuses to change what a released version gives."""
    for name, old in record.items():
        version = now[name]["version"]
        if version <= old["released"] and (version != old["version"] or changed(old, now[name])):
            raise click.ClickException(f"{name} {version} is released. Raise it to {old['released'] + 1} first.")
    return {
        name: {"released": new["version"] if release else record[name]["released"], **new} for name, new in now.items()
    }


@click.command()
@click.option("--release", is_flag=True, help="Mark both versions as released.")
def main(release):
    record = updated(json.loads(RECORD.read_text(encoding="utf-8")), current(), release=release)
    RECORD.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
