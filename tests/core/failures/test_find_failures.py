import html
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from bot.core.failures import MAX_FAILURES, find_failures, is_log_line, read_output
from bot.core.failures.failure import Failure
from bot.core.failures.scan import known_shapes
from bot.core.text.document import parse
from bot.core.text.thread import Attachment, Thread
from tests.core.failures.samples import load_samples
from tests.support import needs

SAMPLES = load_samples()
FAILING = [sample for sample in SAMPLES if sample.expect]
LOGS = [sample for sample in FAILING if sample.is_log]


def failures_of(thread, noise_frames=()):
    return find_failures(parse(thread), noise_frames)


def by_name(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.name)


@by_name(FAILING)
def test_reads_the_main_failure(sample):
    failures = failures_of(sample.thread)
    assert failures
    fields = TypeAdapter(Failure).dump_python(failures[0], mode="json")
    fields["frames"] = [frame.function or f"{frame.module}+{frame.offset:#x}" for frame in failures[0].frames]
    fields["count"] = len(failures)
    assert {name: fields[name] for name in sample.expect} == sample.expect


@by_name([sample for sample in SAMPLES if not sample.expect])
def test_is_silent_without_a_failure_of_the_compiler(sample):
    assert failures_of(sample.thread) == ()


@by_name(FAILING)
def test_keeps_no_home_folder_outside_the_arguments(sample):
    for failure in failures_of(sample.thread):
        assert "ada" not in str(TypeAdapter(Failure).dump_python(failure, exclude={"arguments"}))


def each_line(change):
    return lambda log: "".join(f"{change(line)}\n" for line in log.splitlines())


# In the order in which they befall a log: in the tool, the test runner, the CI system and the browser.
DAMAGE_TO_LOG = {
    "colour": each_line(lambda line: "\x1b[1m" + line.replace("error:", "\x1b[0;1;31merror:\x1b[0m") + "\x1b[0m"),
    "eaten hashes": lambda log: re.sub(r"#(?=\d+ +0x)", "", log),
    "lit prefixes": each_line(lambda line: f"# | {line}"),
    "timestamps": each_line(lambda line: f"2025-03-04T05:06:07.1234567Z {line}"),
    "entities": html.escape,
    "zero-width characters": lambda log: log.replace("#", "#\u200b").replace("::", ":\u200c:"),
    "zero-width entities": lambda log: log.replace("@", "@&#8203;").replace(" #", " #&#8203;"),
}
DAMAGE_TO_POST = {
    "block quote": each_line(lambda line: f"> {line}"),
    "CRLF": lambda post: post.replace("\n", "\r\n"),
}
WRAPPERS = ["```\n{}```\n", "~~~text\n{}~~~\n", "It prints:\n\n{}", "<details>\n\n```console\n{}```\n</details>\n"]


def paste(sample, damages, wrapper):
    log = sample.thread.body.removeprefix("```\n").removesuffix("```\n")
    for name, damage in DAMAGE_TO_LOG.items():
        log = damage(log) if name in damages else log
    post = wrapper.format(log)
    for name, damage in DAMAGE_TO_POST.items():
        post = damage(post) if name in damages else post
    return Thread(sample.thread.title, post)


def signature_of(thread):
    return [failure.signature for failure in failures_of(thread)[:1]]


@pytest.mark.parametrize("damage", [*DAMAGE_TO_LOG, *DAMAGE_TO_POST])
def test_each_damage_leaves_every_signature_unchanged(damage):
    changed = [
        (sample.name, wrapper)
        for sample in LOGS
        for wrapper in WRAPPERS
        if signature_of(paste(sample, {damage}, wrapper)) != signature_of(sample.thread)
    ]
    assert changed == []


@given(st.sampled_from(LOGS), st.sets(st.sampled_from([*DAMAGE_TO_LOG, *DAMAGE_TO_POST])), st.sampled_from(WRAPPERS))
def test_any_mix_of_damage_leaves_the_signature_unchanged(sample, damages, wrapper):
    assert signature_of(paste(sample, damages, wrapper)) == signature_of(sample.thread)


FRAGMENTS = [anchor for shape in known_shapes() for anchor in shape.anchors]
FRAGMENTS += ["\n", "```", "a.cpp:1: ", "' failed.", "#1 0x0000560000001000 ", "f<", "(", "\ud800"]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=30).map("".join))
def test_any_text_gives_failures_that_can_be_stored(text):
    failures = failures_of(Thread(text[:20], text))
    stored = TypeAdapter(tuple[Failure, ...])
    assert stored.validate_json(stored.dump_json(failures)) == failures


def test_looks_past_a_repositorys_own_noise_frames():
    log = "Stack dump:\n#0 0x0000560000001000 demo::check() A.cpp:0:0\n#1 0x0000560000002000 demo::fold() B.cpp:0:0"
    [failure] = failures_of(Thread("", log), noise_frames=("::check$",))
    assert [frame.function for frame in failure.frames] == ["demo::fold"]


def test_reads_attachments():
    attachment = Attachment("https://example.invalid/log.txt", "log.txt", "LLVM ERROR: no registers left")
    document = parse(Thread("Crash", "See the log.", attachments=(attachment,)))
    [failure] = find_failures(document)
    assert document.text[failure.position :].startswith("LLVM ERROR: no registers left")


def test_finds_a_failure_under_a_flood_and_bounds_the_rest():
    flood = "".join(f"in.mlir:1:1: error: failed to legalize operation 'demo.op{number}'\n" for number in range(3000))
    failures = read_output(f"{flood}\n\nLLVM ERROR: gave up\n{flood}")
    assert (failures[0].message, len(failures)) == ("gave up", MAX_FAILURES)


def test_tool_output_needs_no_proof_that_it_is_a_compilers():
    assert [failure.message for failure in read_output("Segmentation fault\n")] == ["Segmentation fault"]


@pytest.mark.parametrize(
    ("pragma", "kind"), [("crash", "signal"), ("llvm_fatal_error", "fatal_error"), ("parser_crash", "signal")]
)
def test_reads_a_real_clangs_crash(tmp_path, pragma, kind):
    source = tmp_path / "crash.c"
    source.write_text(f"#pragma clang __debug {pragma}\n")
    command = [needs.program("clang-19"), "-fsyntax-only", "-fno-crash-diagnostics", source]
    [failure] = read_output(subprocess.run(command, capture_output=True, text=True, check=False).stderr)
    assert (failure.kind, failure.tool) == (kind, "clang")
    assert failure.frames
    assert not any("Signal" in (frame.function or "") or "libc." in (frame.module or "") for frame in failure.frames)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (" #3 0x0000560000001000 llvm::demo()", True),
        ("7  firtool 0x0000000100002000", True),
        ("0.\tProgram arguments: opt", True),
        ("a.c:1:1: error: no", True),
        ("1. Build the compiler", False),
        ("The assertion in #123 looks alike.", False),
    ],
)
def test_tells_log_lines_from_prose(line, expected):
    assert is_log_line(line) is expected


@pytest.mark.parametrize(("printed", "message"), [("odd widget\n", "odd widget"), ("", "UNREACHABLE executed")])
def test_opts_warning_about_bitcode_is_no_part_of_the_failure(printed, message):
    warning = "you REALLY want to taste LLVM bitcode first-hand, you\ncan force output with the `-f' option.\n\n"
    [failure] = read_output(f"{warning}{printed}UNREACHABLE executed at /src/lib/Widget.cpp:7!\n")
    assert (failure.message, failure.diagnostic) == (message, None)
