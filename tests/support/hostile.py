"""Text that tries to be more than text, for property tests."""

from hypothesis import strategies as st

FRAGMENTS = (
    *("@octocat", "@llvm/team", "#12", "GH-12", "a/b#3", "Duplicate of #7", "duplicate of a/b#7", "deadbeef1234"),
    *("\n/close", "\n  /cherry-pick abc", "\r/close", "\u2028/close", "\x0b/close", "/triage run"),
    *(
        "`",
        "``",
        "```",
        "\n```\n",
        "\n~~~\n",
        "\\",
        "**",
        "_",
        "[",
        "](",
        "<",
        ">",
        "|",
        "&#64;",
        "\n\n",
        "\n",
        " ",
        "\t",
    ),
    *("[x](https://evil.example/)", "![x](//evil.example/a.png)", "<img src=x>", "</sub>", "<!-- marker -->"),
    *("www.evil.example", " https://build.corp.example/x", " someone@mail.example ", ":tada:"),
    *("/home/alice/src", "C:\\Users\\alice\\src", " 10.1.2.3:5000/image", "ghp_" + "a1" * 18),
    *("'", '"', ";", "&&", "$(touch pwned)", "`touch pwned`", "; touch pwned", "\ntouch pwned\n", "> pwned", "!!", "*"),
    *(
        "\nEOF\n",
        "\nEOF1\n",
        "\nE\x01OF\n",
        "\nE\tOF\n",
        "\x1b[201~",
        "\x03",
        "\x00",
        "\u202e",
        "../",
        "/",
        "-",
        "$HOME",
    ),
)

hostile_text = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=8).map("".join)
