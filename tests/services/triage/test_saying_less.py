"""When a comment is not worth its e-mail, and when it waits for a person."""

import pytest

from bot.repository_settings import CONFIG_PATH
from tests.support.reports import crash

TRACE = """```
mlir-opt: VectorOps.cpp:9: void mlir::vector::foldLanes(): Assertion `lane < width && "no such lane"' failed.
 #0 0x000055aa00001000 mlir::vector::foldLanes() /src/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:9:1
 #1 0x000055aa00002000 mlir::vector::ExtractOp::fold() /src/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:20:1
```
The input is at https://example.org/lanes.mlir
"""


@pytest.mark.parametrize(
    ("title", "comments"),
    [("foldLanes asserts: no such lane", 0), ("foldLanes asserts", 1), ("Assertion `lane < width' failed", 1)],
)
async def test_what_the_title_already_says_gets_labels_but_no_comment(bot, repo, title, comments):
    issue = repo.open_issue(title, TRACE)
    await bot.settle()
    assert (len(issue.bot_comments), "mlir:vector" in issue.label_names) == (comments, True)


async def test_news_only_posts_with_a_link_or_when_asked_and_withdraws_nothing(bot, repo):
    earlier = repo.open_issue("GPU", crash("GPU", "launchKernel", "grid > 0"))
    await bot.settle()
    repo.push_file(CONFIG_PATH, "comments: news-only")
    await bot.settle()
    earlier.comment("Any news?")
    first = repo.open_issue("Lane select", crash())
    await bot.settle()
    second = repo.open_issue("Lane again", crash(root="/tmp/b"))
    await bot.settle()
    assert [len(issue.bot_comments) for issue in (earlier, first, second)] == [1, 0, 1]
    assert "mlir:vector" in first.label_names
    first.comment("/triage")
    await bot.settle()
    assert len(first.bot_comments) == 1
