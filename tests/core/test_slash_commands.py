import pytest

from bot.core.slash_commands import (
    MAX_COMMANDS_IN_A_COMMENT,
    Mistyped,
    SlashCommand,
    Verb,
    digest_of,
    parse_commands,
    render_help,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/triage", SlashCommand(Verb.TRIAGE)),
        ("Thanks.\r\n/Triage  OFF \r\nBye", SlashCommand(Verb.OFF)),
        ('/triage label good first issue, "c++",', SlashCommand(Verb.LABEL, labels=("good first issue", "c++"))),
        ("/triage unlabel `bug 🐞`", SlashCommand(Verb.UNLABEL, labels=("bug 🐞",))),
        ("/triage duplicate of #12.", SlashCommand(Verb.DUPLICATE, number=12)),
        ("/triage not-duplicate 7", SlashCommand(Verb.NOT_DUPLICATE, number=7)),
        ("> quoted\n\n/triage explain", SlashCommand(Verb.EXPLAIN)),
        ("<pre>log</pre>\n\n/triage on", SlashCommand(Verb.ON)),
        ("A lone ` mark\n/triage on", SlashCommand(Verb.ON)),
        ("/triage notduplicate #7", Mistyped(Verb.NOT_DUPLICATE)),
        ("/triage duplicate other/repo#7", Mistyped(Verb.DUPLICATE)),
        ("/triage duplicate #99999999999999999999", Mistyped(Verb.DUPLICATE)),
        ("/triage label", Mistyped(Verb.LABEL)),
        ("/triage off is what I would write", Mistyped(Verb.OFF)),
        ("/triage zzzz", Mistyped(Verb.HELP)),
    ],
)
def test_commands(text, expected):
    assert parse_commands(text) == (expected,)


@pytest.mark.parametrize(
    "text",
    [
        "Try /triage off",
        "/triage/run.sh failed",
        "/triaged",
        "> /triage off",
        "> Somebody wrote\n/triage off",
        "```\n/triage off\n```",
        "~~~\n/triage off",
        "    /triage off",
        "`start\n/triage off\nend`",
        "<pre>\n\n/triage off\n</pre>",
        "<blockquote>\n\n/triage off\n\n</blockquote>",
        "See <code>\n/triage off\n</code>",
        "<!--\n/triage off\n-->",
        render_help(),
    ],
)
def test_code_and_quotations_hold_no_commands(text):
    assert parse_commands(text) == ()


def test_a_comment_holds_few_commands():
    text = "\n".join(f"/triage not-duplicate #{number}" for number in range(1, 500))
    assert len(parse_commands(text)) == MAX_COMMANDS_IN_A_COMMENT


@pytest.mark.parametrize(
    ("comment", "stored"),
    [
        ("/triage", "03e59e6fc998d400b6ac1d35"),
        ("/triage duplicate #1", "2d58a91078290cbad15942c6"),
        ("/triage unlabel mlir:vector\n/triage label mlir:memref", "8f5c9578ce187e8d528cad2e"),
        ("/triage lable x", "e731c258136f8fcd9e40ea9e"),
    ],
)
def test_a_command_that_an_earlier_release_obeyed_is_known_again(comment, stored):
    assert digest_of(parse_commands(comment)) == stored
