"""Made-up reports, a file a family. Each has a `log` or a `body`, and `expect` holds its main failure's fields."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from bot.core.text.thread import Thread


class Sample(NamedTuple):
    name: str
    thread: Thread
    expect: dict | None  # None: the report holds no failure.
    is_log: bool  # The body is only a tool's output.


def load_samples():
    samples = []
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items():
            body = f"```\n{case['log']}```\n" if "log" in case else case["body"]
            thread = Thread(case.get("title", ""), body, tuple(case.get("comments", ())))
            samples.append(Sample(f"{path.stem}-{name}", thread, case.get("expect"), "log" in case))
    return samples
