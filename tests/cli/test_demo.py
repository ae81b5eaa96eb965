import asyncio
import signal
import socket

import aiohttp

from tests.support.running import BotProcess, eventually


async def test_the_demo_prints_a_comment_fills_every_page_and_leaves_nothing(github, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    operators = github.environment() | {"DATABASE_URL": f"sqlite:///{tmp_path}/real.db", "TMPDIR": str(scratch)}
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        with BotProcess(["demo"], operators | {"PUBLIC_URL": "https://triage.example"}, tmp_path) as demo:
            await eventually(lambda: f"at {demo.url} " in demo.log.read_text() or demo.process.poll() is not None)
            assert all(part in demo.log.read_text() for part in ("#160", "**Likely duplicate", "**Reproduce**"))
            front = await session.get(demo.url)
            assert "the date of the newest issue" not in await front.text()

            async def listed(path, **filters):
                page = await session.get(f"{front.url}{path}", params={"format": "json", **filters})
                return (await page.json())["items"]

            assert sum(row["new_this_week"] for row in await listed("")) > 0
            assert {"duplicate", "suggested"} <= {item["question"] for item in await listed("/review")}
            backlog = [await listed("/backlog", finding=finding) for finding in ("gone", "same", "still")]
            assert [[row["number"] for row in rows] for rows in backlog] == [[100], [156, 158], [101, 104, 137]]
            assert await listed("/groups", state="returned")
            assert sum(score["kept"] for score in await listed("/health")) > 10
            assert "The bot would have" in await (await session.get(f"{front.url}/issues/160")).text()
            demo.process.send_signal(signal.SIGINT)
            assert await asyncio.to_thread(demo.process.wait) == 0
    assert (set(tmp_path.iterdir()), list(scratch.iterdir()), github.log.calls) == ({scratch, demo.log}, [], [])


def test_a_port_that_is_taken_is_reported(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        BotProcess(["demo"], {"PORT": str(taken.getsockname()[1])}, tmp_path) as demo,
    ):
        assert demo.process.wait() == 1
    assert "Cannot listen on 127.0.0.1" in demo.log.read_text()
