"""The fetcher against servers on loopback. No test leaves the default origins in place."""

import asyncio
import base64
import gzip
import io
import subprocess
import tarfile
import zipfile
from dataclasses import replace

import aiohttp
import pytest
from aiohttp import web

from bot.core.pipeline import read
from bot.core.reproduce import script
from bot.core.rules import Rules
from bot.core.text.links import find_links
from bot.core.text.thread import Thread
from bot.fetch import Fetcher, FetchLimits
from tests.support.crashes import RELEASE_19, toolchain_19

FILES = "/user-attachments/files/1"
SMALL = FetchLimits(seconds=5, download_bytes=50_000, unpacked_bytes=100_000, text_bytes=10_000, members=3)
SESSION = {
    "sessions": [
        {
            "language": "c++",
            "source": "int f() { return 1; }",
            "compilers": [
                {"id": "gsnapshot", "options": "-O0"},
                {"id": "clang1810", "options": "-O1"},
                {"id": "clang_assertions_trunk", "options": "-O2 -std=c++20"},
            ],
        }
    ]
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        link = tarfile.TarInfo("link.c")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
        archive.addfile(link)
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


class Site:
    """Answers each path with bytes, or by calling a function."""

    def __init__(self):
        self.answers, self.requests, self.origin = {}, [], None

    async def handle(self, request):
        self.requests.append(request.path)
        answer = self.answers.get(request.path)
        if callable(answer):
            return await answer(request)
        return web.Response(status=404) if answer is None else web.Response(body=answer)

    def serve(self, path, answer):
        self.answers[path] = answer
        return self.origin + path


@pytest.fixture
def new_site(aiohttp_server):
    async def start():
        site, app = Site(), web.Application()
        app.router.add_get("/{path:.*}", site.handle)
        site.origin = str((await aiohttp_server(app)).make_url("").origin())
        return site

    return start


@pytest.fixture
async def site(new_site):
    return await new_site()


@pytest.fixture
async def fetch(site):
    async with aiohttp.ClientSession() as session:
        yield lambda *urls, limits=SMALL: Fetcher(session, (site.origin,), (site.origin,), limits).fetch(urls)


def answering(**response):
    async def answer(request):
        return web.Response(**response)

    return answer


def redirect(location):
    return answering(status=302, headers={"Location": location})


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.mlir.txt", b"\xef\xbb\xbfmodule {}", {"a.mlir.txt": "module {}"}),
        ("a.c.gz", gzip.compress(b"int a;"), {"a.c": "int a;"}),
        ("a.zip", zipped({"../../a.c": "int a;", "a.out": b"\x7fELF\0", "empty/": ""}), {"a.c": "int a;"}),
        ("a.tgz", tarred({"/tmp/a.c": b"int a;", "big.c": b"x" * 20_000}), {"a.c": "int a;"}),
        ("many.zip", zipped({f"{number}.c": "x" for number in range(9)}), {"0.c": "x", "1.c": "x", "2.c": "x"}),
        ("shot.png", b"\x89PNG\0", {}),
        ("huge.txt", b"x" * 60_000, {}),
        ("bomb.gz", gzip.compress(b"x" * 10_000_000), {}),
        ("bomb.zip", zipped({f"{number}.c": "x" * 9000 for number in range(20)}), {}),
        ("bzip.zip", zipped({"a.c": "int a;"}, zipfile.ZIP_BZIP2), {}),
        ("cut.zip", zipped({"a.c": "int a;"})[:40], {}),
        ("cut.gz", gzip.compress(b"int a;" * 99)[:20], {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_reads_text_and_archives_within_limits(site, fetch, name, content, expected):
    attachments = await fetch(site.serve(f"{FILES}/{name}", content))
    assert {attachment.name: attachment.text for attachment in attachments} == expected


@pytest.mark.parametrize("packing", ["bare", "zip", "gz"])
@pytest.mark.parametrize(
    ("name", "command", "source"),
    [
        ("a.bc", ["opt"], "@a = global i32 0"),
        ("bitcode.txt", ["opt"], "@a = global i32 0"),
        ("a.mlirbc", ["mlir-opt", "--emit-bytecode"], "module {}"),
        ("a.o", ["llc", "-filetype=obj"], "@a = global i32 0"),
    ],
)
async def test_a_binary_input_comes_whole(site, fetch, packing, name, command, source):
    toolchain_19()
    made = subprocess.run([RELEASE_19 / command[0], *command[1:]], input=source.encode(), capture_output=True).stdout
    suffix, download = {
        "bare": ("", made),
        "zip": (".zip", zipped({f"crash/{name}": made, f"__MACOSX/crash/._{name}": b"\0\5"})),
        "gz": (".gz", gzip.compress(made)),
    }[packing]
    (attachment,) = await fetch(site.serve(f"{FILES}/{name}{suffix}", download))
    assert (attachment.name, attachment.is_binary, base64.b64decode(attachment.text)) == (name, True, made)


async def test_a_model_is_binary_by_its_name_and_bitcode_by_its_content(site, fetch):
    members = {"big.onnx": b"\x08" * 101, "model.onnx": b"\x08\x07", "text.bc": "@a = global i32 0"}
    attachments = await fetch(site.serve(f"{FILES}/a.zip", zipped(members)), limits=replace(SMALL, binary_bytes=100))
    assert [(each.name, each.is_binary) for each in attachments] == [("model.onnx", True), ("text.bc", False)]


async def test_a_binary_input_does_not_crowd_out_the_log(site, fetch):
    urls = site.serve(f"{FILES}/a.onnx", b"\x08" * 6000), site.serve(f"{FILES}/log.txt", b"x" * 6000)
    assert [each.name for each in await fetch(*urls)] == ["log.txt"]


CRASH_SCRIPT = b"""# Crash reproducer for clang version 19.1.7
# Driver args: "-O2" "-c" "x.cpp"
 "/usr/bin/clang-19" "-cc1" "-triple" "x86_64-pc-linux-gnu" "-emit-obj" "-O2" "-x" "c++" "x-1f2e3d.cpp"
"""
PREPROCESSED = b'# 1 "<built-in>"\n# 1 "x.cpp"\nint f() { return 1; }\n'
PAIR = {"x-1f2e3d.sh": CRASH_SCRIPT, "x-1f2e3d.cpp": PREPROCESSED}


@pytest.mark.parametrize(
    "downloads",
    [
        {"crash.zip": zipped({f"tmp/{name}": content for name, content in PAIR.items()})},
        {"crash.tar.gz": tarred(PAIR)},
        {f"{name}.txt": content for name, content in PAIR.items()},
        {f"{name}.gz": gzip.compress(content) for name, content in PAIR.items()},
        {f"{name}.zip": zipped({name: content}) for name, content in PAIR.items()},
    ],
    ids=lambda downloads: next(iter(downloads)),
)
async def test_clangs_script_and_source_make_a_reproducer(site, fetch, downloads):
    attachments = await fetch(*(site.serve(f"{FILES}/{name}", content) for name, content in downloads.items()))
    assert {each.name.removesuffix(".txt"): each.text.encode() for each in attachments} == PAIR
    body = "```\nclang++: Sema.cpp:1: void f(): Assertion `ok' failed.\n```"
    reproducer = read(Thread("Crash", body, attachments=attachments), Rules()).reproducer
    assert list(reproducer.files.values()) == [PREPROCESSED.decode()]
    assert "-O2" in reproducer.stages[0].arguments


async def test_a_short_link_gives_a_block_to_paste(site, fetch):
    async def session(request):
        return web.json_response(SESSION)

    site.serve("/api/shortlinkinfo/abcd1234", session)
    body = f"{site.origin}/z/abcd1234\n```\nclang++: Sema.cpp:1: void f(): Assertion `ok' failed.\n```"
    thread = Thread("Crash", body, attachments=await fetch(*find_links(Thread("Crash", body))))
    reading = read(thread, Rules())
    assert script(reading.reproducer).splitlines() == [
        "cat > repro.cpp <<'EOF'",
        "int f() { return 1; }",
        "EOF",
        "clang++ -S -O2 -std=c++20 repro.cpp",
    ]
    assert not reading.gaps.unread_explorer_link


async def test_each_redirect_is_checked(site, new_site, fetch):
    outside = await new_site()
    secret = outside.serve("/secret.txt", b"secret")
    site.serve("/stored", b"int a;")
    inside = site.serve(f"{FILES}/a.c", redirect("/stored"))
    leaving = site.serve(f"{FILES}/b.c", redirect(secret))
    disguised = f"{site.origin}@{secret.removeprefix('http://')}"
    assert [(each.url, each.name) for each in await fetch(leaving, secret, disguised, inside)] == [(inside, "a.c")]
    assert outside.requests == []


async def test_failed_links_do_not_spoil_the_rest(site, fetch):
    site.serve("/api/shortlinkinfo/broken", b"[1, 2]")
    bad = (
        f"{site.origin}{FILES}/missing.txt",
        f"{site.origin}/z/broken",
        site.serve(f"{FILES}/loop.txt", redirect(f"{FILES}/loop.txt")),
        site.serve(f"{FILES}/local.txt", redirect("file:///nonexistent")),
        site.serve(f"{FILES}/login.txt", answering(text="Sign in", content_type="text/html")),
        "http://[not a url",
    )
    assert [each.name for each in await fetch(*bad, site.serve(f"{FILES}/good.txt", b"x"))] == ["good.txt"]


async def test_a_server_that_stalls_is_given_up_on(site, fetch):
    released = asyncio.Event()

    async def stall(request):
        await released.wait()
        return web.Response(body=b"late")

    assert await fetch(site.serve(f"{FILES}/slow.txt", stall), limits=FetchLimits(seconds=0.05)) == ()
    released.set()


async def test_all_links_share_one_budget(site, fetch):
    urls = [site.serve(f"{FILES}/{number}.txt", b"x" * 4000) for number in range(50)]
    assert len(await fetch(*urls)) == 2
    assert len(site.requests) < 10
