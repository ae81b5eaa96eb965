import gzip
import json
from datetime import UTC, datetime

import pytest

from bot.core.errors import UserError
from bot.services.history import json_records
from bot.services.history.exports import BadLine, ExportedIssue, read_export

ISSUES = [{"repo": "acme/cc", "number": n, "title": f"Größe {n}", "body": "one\u2028two\n" * n} for n in (1, 2, 3)]
LINES = "".join(json.dumps(issue, ensure_ascii=False) + "\n" for issue in ISSUES)
FROM_GH = {
    "number": 9,
    "title": "Crash",
    "body": "",
    "url": "https://github.com/acme/cc/issues/9",
    "state": "CLOSED",
    "createdAt": "2026-01-01T00:00:00Z",
    "closedAt": "2026-01-05T00:00:00Z",
    "labels": [{"id": "LA_1", "name": "crash", "color": "ff0000"}],
    "comments": [{"body": "Duplicate of #4", "createdAt": "2026-01-03T00:00:00Z"}],
}


@pytest.fixture(params=[16, 1 << 16], ids=["tiny chunks", "one chunk"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "CHUNK_CHARACTERS", request.param)

    def read(content):
        (tmp_path / "export").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_export(tmp_path / "export"))

    return read


FORMS = {
    "lines": LINES,
    "no last newline": LINES.rstrip("\n"),
    "blank lines and CRLF": LINES.replace("\n", "\r\n\r\n"),
    "byte order mark": LINES.encode("utf-8-sig"),
    "UTF-16": LINES.encode("utf-16"),
    "gzip": gzip.compress(LINES.encode(), mtime=0),
    "array": json.dumps(ISSUES),
    "indented array": json.dumps(ISSUES, indent=2),
    "pages of arrays": json.dumps(ISSUES[:2]) + json.dumps(ISSUES[2:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, form):
    assert read(FORMS[form]) == [ExportedIssue(**issue) for issue in ISSUES]


def test_the_fields_of_gh(read):
    [issue] = read(json.dumps([FROM_GH]))
    assert (issue.repo, issue.labels, issue.is_open, issue.duplicate_of) == ("acme/cc", ("crash",), False, 4)
    assert [time.day for time in (issue.created_at, issue.linked_at, issue.closed_at)] == [1, 3, 5]


@pytest.mark.parametrize(
    ("given", "field", "expected"),
    [
        ({"body": None}, "body", ""),
        ({"body": "a\0b\ud800"}, "body", "ab?"),
        ({"labels": None}, "labels", ()),
        ({"state": " OPEN "}, "is_open", True),
        ({"comments": 3}, "comments", ()),
        ({"closedAt": "0001-01-01T00:00:00Z"}, "is_open", True),
        ({"closed_at": "2026-01-02T00:00:00Z", "state": None}, "is_open", False),
        ({"created_at": "2026-01-02 00:00"}, "created_at", datetime(2026, 1, 2, tzinfo=UTC)),
        ({"duplicate_of": 1}, "duplicate_of", None),
        ({"comments": ["Duplicate of #4"]}, "duplicate_of", 4),
        ({"duplicate_of": 7, "comments": ["Duplicate of #4"]}, "duplicate_of", 7),
    ],
)
def test_optional_fields(read, given, field, expected):
    [issue] = read(json.dumps(ISSUES[0] | given))
    assert getattr(issue, field) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("number,title,body", "not valid JSON"),
        ('{"number": 5, "title": "cut', "not valid JSON"),
        ('{"number": 5, "title":', "not valid JSON"),
        ('{"a":' * 5000, "not valid JSON"),
        ('{"number": 5, "title": "", "body": "", "state": "stale"}', "`state`"),
        ("null", "expected an object"),
        ('{"number": 5, "body": ""}', "`title`"),
        ('{"number": -5, "title": "", "body": ""}', "`number`"),
        ('{"number": 5, "title": "", "body": "", "created_at": "01/02/2026"}', "`created_at`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_numbered_and_the_rest_are_kept(read, line, cause):
    first, bad, *rest = read(LINES.replace("\n", f"\n\n{line}\n", 1))
    assert isinstance(bad, BadLine)
    assert (bad.number, [issue.number for issue in (first, *rest)]) == (3, [1, 2, 3])
    assert cause in bad.cause


def test_a_truncated_archive_is_an_error(read):
    with pytest.raises(UserError, match="Cannot read"):
        read(FORMS["gzip"][:-12])


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 1000)
    with pytest.raises(UserError, match="line 1: no whole issue"):
        read('{"body": "' + "x" * 500_000)


@pytest.mark.parametrize("key", ["author", "user"])
def test_the_thread_tells_the_author_from_others(read, key):
    comments = [{"body": "Same.", key: {"login": login}} for login in ("bob", "ann", "bob")]
    [issue] = read(json.dumps(FROM_GH | {key: {"login": "ann"}, "comments": comments}))
    assert issue.thread.commenters == (1, 0, 1)


@pytest.mark.parametrize(
    ("association", "original"),
    [("OWNER", 4), ("MEMBER", 4), ("COLLABORATOR", 4), ("CONTRIBUTOR", None), ("NONE", None)],
)
def test_a_passer_bys_comment_is_no_link(read, association, original):
    comment = {"body": "Duplicate of #4", "authorAssociation": association}
    [issue] = read(json.dumps(FROM_GH | {"comments": [comment]}))
    assert issue.duplicate_of == original


@pytest.mark.parametrize("api", ["https://api.github.com", "https://git.example.org/api/v3"])
def test_the_rest_apis_pages_name_their_repository_and_hold_pull_requests(read, api):
    def record(number, **more):
        return {"url": f"{api}/repos/acme/cc/issues/{number}", "number": number, "title": "T", "body": None, **more}

    pages = [record(1), record(2, pull_request={"url": f"{api}/repos/acme/cc/pulls/2"})], [record(3)]
    assert [(issue.repo, issue.number) for issue in read("".join(map(json.dumps, pages)))] == [
        ("acme/cc", 1),
        ("acme/cc", 3),
    ]


DAMAGES = {
    "a stray quote": lambda record: record.replace("Crash", 'Cr"ash'),
    "a lost quote": lambda record: record.replace('"Crash"', '"Crash'),
    "a lost bracket": lambda record: record.replace("}]", "}", 1),
    "a lost last bracket": lambda record: record.removesuffix("]}"),
    "a lost brace": lambda record: record.removesuffix("}"),
    "in a comment": lambda record: record.replace("Duplicate", "\\xDuplicate"),
    "cut short": lambda record: record[:30],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("damaged", [(1,), (2,), (2, 3), (5,)], ids=str)
def test_damaged_records_in_a_one_line_array_lose_no_other(read, damage, damaged):
    records = {n: json.dumps(FROM_GH | {"number": n}, separators=(",", ":")) for n in range(1, 6)}
    found = read(f"[{','.join(DAMAGES[damage](text) if n in damaged else text for n, text in records.items())}]\n")
    assert [issue.number for issue in found if isinstance(issue, ExportedIssue)] == sorted(records.keys() - damaged)
    first = next(bad for bad in found if isinstance(bad, BadLine))
    assert "not valid JSON" in first.cause
    assert damaged == (1,) or f"after issue {damaged[0] - 1}" in first.cause


def test_damage_does_not_make_a_long_array_one_endless_issue(read, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 1000)
    text = json.dumps([FROM_GH | {"number": n} for n in range(1, 500)]).replace("Crash", 'Cr"ash', 1)
    assert len(read(text)) == 499


def test_latin_1_is_named_and_not_garbled(read):
    bad, good = read(LINES.split("\n")[0].replace("\u2028", "").encode("latin-1") + f"\n{json.dumps(FROM_GH)}".encode())
    assert (bad.number, "UTF-8" in bad.cause, good.number) == (1, True, 9)
