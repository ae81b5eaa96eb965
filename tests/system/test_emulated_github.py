"""The whole job, by the real server, against a GitHub that somebody else wrote."""

from tests.support.reports import FEATURE_REQUEST, crash
from tests.support.running import BotProcess, eventually


async def test_label_comment_duplicate_and_silence(emulator, tmp_path):
    for name in ("crash", "mlir:vector", "mlir:tosa"):
        await emulator.as_owner("POST", "/labels", {"name": name})

    async def comments(number):
        return [comment["body"] for comment in await emulator.as_owner("GET", f"/issues/{number}/comments")]

    async def labels(number):
        return {label["name"] for label in (await emulator.as_owner("GET", f"/issues/{number}"))["labels"]}

    async def is_idle():
        async with emulator.session.get(f"{server.url}/healthz") as response:
            queue = (await response.json())["queue"]
        return (
            queue["waiting"] == queue["retrying"] and not queue["running"]
        )  # The backfill retries: there is no GraphQL.

    with BotProcess(["serve"], emulator.environment(), tmp_path) as server:
        await server.ready(emulator.session)
        first = await emulator.open_issue("mlir-opt crashes", crash())
        await eventually(lambda: comments(first))
        request = await emulator.open_issue("Time each pattern", FEATURE_REQUEST)
        second = await emulator.open_issue("Abort in the folder", crash(root="/src/llvm", line=230))
        await eventually(lambda: comments(second))
        await eventually(is_idle)

    [on_first], [on_second] = await comments(first), await comments(second)
    assert await labels(first) == {"crash", "mlir:vector"}
    assert "lane < width" in on_first
    assert f"#{first}" in on_second
    assert (await comments(request), await labels(request)) == ([], set())
