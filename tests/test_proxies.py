"""The bot's session behind a forward proxy. Every address here is on loopback."""

import asyncio
import base64
import os
import ssl
import subprocess
from contextlib import suppress

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from bot.fetch import Fetcher
from bot.proxies import open_http
from tests.support.needs import program
from tests.support.reports import LLVM_LABELS, crash
from tests.support.running import start_bot

PASSWORD = "p%40ss"
CREDENTIALS = "Basic " + base64.b64encode(b"ana:p@ss").decode()


class Proxy:
    """Relays each connection to the loopback port that its first request names, and keeps what it was sent."""

    def __init__(self):
        self.seen = ""
        self.refuses = False

    async def serve(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        self.seen += head.decode()
        method, target, _ = head.decode().split(" ", 2)
        if self.refuses:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        port = URL(f"//{target}" if method == "CONNECT" else target).port
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far_writer.write(head)
        await asyncio.gather(self._relay(reader, far_writer), self._relay(far_reader, writer))

    async def _relay(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                self.seen += data.decode("latin-1")
                writer.write(data)
        writer.close()


@pytest.fixture
async def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    proxy = Proxy()
    server = await asyncio.start_server(proxy.serve, "127.0.0.1", 0)
    proxy.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield proxy
    server.close()


@pytest.fixture
def site():
    async def answer(request):
        site.requests.append(request.headers)
        return web.Response(text="int main;", headers={"Set-Cookie": "visit=1"})

    site = type("Site", (), {"app": web.Application(), "requests": []})
    site.app.router.add_get("/{name}", answer)
    return site


@pytest.fixture
def certificate(tmp_path):
    file = tmp_path / "site.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", file, "-out", file], check=True)
    return file


async def test_github_is_reached_through_the_proxy(github, proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    issue = github.add_repository("acme/llvm-project", labels=LLVM_LABELS).open_issue("Crash", crash())
    async with start_bot(github, tmp_path) as bot:
        await bot.settle()
    assert issue.bot_comments
    assert proxy.seen.count(f" {github.url}/") == github.log.count()


async def test_links_are_fetched_through_it_with_no_credentials(proxy, site, aiohttp_server, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login operator password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
    monkeypatch.setenv("http_proxy", proxy.address)
    url = (await aiohttp_server(site.app)).make_url("/crash.c")
    async with open_http() as http:
        for _ in range(2):
            [attachment] = await Fetcher(http, file_origins=(str(url.origin()),)).fetch([str(url)])
            assert attachment.text == "int main;"
    assert f"GET {url}" in proxy.seen
    assert not any(name in headers for headers in site.requests for name in ("Authorization", "Cookie"))


async def test_only_the_proxy_gets_its_password(proxy, site, aiohttp_server, certificate, monkeypatch):
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(certificate)
    url = (await aiohttp_server(site.app, ssl=serving)).make_url("/crash.c")
    monkeypatch.setenv("HTTPS_PROXY", f"http://ana:{PASSWORD}@{proxy.address}")
    async with open_http() as http, http.get(url, ssl=ssl.create_default_context(cafile=certificate)) as response:
        assert await response.text() == "int main;"
    assert proxy.seen.startswith(f"CONNECT 127.0.0.1:{url.port} ")
    assert f"Proxy-Authorization: {CREDENTIALS}" in proxy.seen
    assert CREDENTIALS not in site.requests[0].values()


@pytest.mark.parametrize(
    ("scheme", "cause"), [("http", "407"), ("socks5", "HTTPS_PROXY must be"), ("http://[", "HTTPS_PROXY must be")]
)
async def test_a_failure_names_its_cause_but_not_the_password(proxy, monkeypatch, scheme, cause):
    proxy.refuses = True
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://ana:{PASSWORD}@{proxy.address}")
    async with open_http() as http:
        with pytest.raises(aiohttp.ClientError, match=cause) as failure:
            await http.get(f"https://{proxy.address}/")
    assert "ana" not in str(failure.value)


@pytest.mark.parametrize("exempt", ["*", "localhost, 127.0.0.1", "127.0.0.1:{port}"])
async def test_no_proxy_is_obeyed(proxy, site, aiohttp_server, monkeypatch, exempt):
    url = (await aiohttp_server(site.app)).make_url("/crash.c")
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", exempt.format(port=url.port))
    async with open_http() as http, http.get(url) as response:
        assert (response.status, proxy.seen) == (200, "")
