"""Fuzz everything that reads a report, from its text to the comment.

    python -m benchmarks.fuzz [SEED_FOLDER]... -max_total_time=600

It needs atheris, and takes libFuzzer's options. An exception, a stall or a broken promise stops it.
"""

import sys
import tempfile
from pathlib import Path

import atheris

from tests.core.failures.samples import load_samples

with atheris.instrument_imports(include=["bot"]):
    from bot.cli.explain import classify
    from bot.core.comment import render_comment, render_evidence
    from bot.core.failures import read_output
    from bot.core.failures.frames.traces import known_formats
    from bot.core.failures.scan import known_shapes
    from bot.core.rules import Rules
    from bot.core.text.thread import Thread

    # These load their modules on first use, which must happen here for those to be instrumented.
    ANCHORS = [anchor for shape in known_shapes() for anchor in shape.anchors]
    known_formats()

MARKUP = ["```", "~~~", "<pre>", "</pre>", "> ", "# | ", "&lt;", "\x1b[0m", "\r\n", "\f", "$ ", "_ZN", "0x00005600"]
GITHUB_COMMENT_LIMIT = 65_536
STALL_SECONDS = 5


def check(data: bytes) -> None:
    """The first line is the title, and a form feed starts a comment."""
    title, _, rest = data.decode(errors="replace").partition("\n")
    body, *comments = rest.split("\f")
    verdict = classify(Thread(title, body, tuple(comments)), Rules())
    comment = render_comment(verdict)
    render_evidence(verdict)
    read_output(body)
    assert verdict.reading.failure or comment is None
    assert len(comment or "") <= GITHUB_COMMENT_LIMIT


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        words, found = Path(scratch, "words"), Path(scratch, "found")
        found.mkdir()
        for number, sample in enumerate(load_samples()):
            (found / str(number)).write_text(
                "\f".join([f"{sample.thread.title}\n{sample.thread.body}", *sample.thread.comments])
            )
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in ANCHORS + MARKUP)
        words.write_text("".join(f'"{word}"\n' for word in escaped))
        options = [f"-dict={words}", f"-timeout={STALL_SECONDS}", "-max_len=8192"]
        atheris.Setup([sys.argv[0], *options, str(found), *sys.argv[1:]], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
