from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from bot.core.duplicates import Entry, take_fingerprint
from bot.core.text.document import parse
from bot.core.text.thread import Thread
from tests.support.entries import FOLD, INPUT, SPECIFIC, crash_log, entry, with_input


def of_text(body, title="", comments=()):
    return take_fingerprint(parse(Thread(title, body, comments)), (), None)


def test_an_entry_survives_json():
    codec, original = TypeAdapter(Entry), entry(3, with_input(crash_log(SPECIFIC, FOLD)), closed=5, duplicate_of=1)
    assert codec.validate_json(codec.dump_json(original)) == original


def test_an_inputs_shape_ignores_its_names_and_numbers():
    renamed = INPUT.replace("%v", "%source").replace("@pick", "@other").replace("%0", "%77")
    other_op = INPUT.replace("shape_cast", "bitcast")
    shape, renamed_shape, other_shape = (of_text(f"```\n{code}\n```").shape for code in (INPUT, renamed, other_op))
    assert shape == renamed_shape != other_shape


def test_prose_leaves_out_forms_versions_links_and_comments():
    body = (
        "<!-- Please describe\nthe trouble -->\n### Expected behaviour\n- [x] I searched\n_No response_\n"
        "clang version 19.1.7\nUnroll hangs https://example.org/z/abc"
    )
    assert of_text(body, comments=("Unrelated chatter",)).prose == "unroll hang"


def test_an_identifier_is_also_its_words():
    assert set(of_text("", "Folding extracts").title.split()) <= set(of_text("", "foldExtract").title.split())


def test_recursion_counts_once_and_nameless_frames_keep_their_place():
    frames = entry(1, crash_log(None, (FOLD[0], None, FOLD[1], FOLD[0], FOLD[1]))).fingerprint.frames
    assert frames.split() == ["@vector::foldLanes", "?", "@ExtractOp::fold"]


def test_mentions_are_read_from_prose_only():
    assert of_text("Like #12 and https://github.com/a/b/issues/7.\n```\n#3 0x00007f00 main\n```").mentions == (12, 7)


def test_a_huge_report_has_a_small_fingerprint():
    text = " ".join(f"word{number}" + "\n" * (number % 9 == 0) for number in range(50_000))
    assert 100 < len(of_text(f"{text}\n```\n{text}\n```", title=text).terms()) < 600


@given(st.text(), st.text())
def test_any_text_gives_short_terms(title, body):
    assert all(len(term) < 200 for term in of_text(f"{body}\n```\n{body}\n```", title).terms())
