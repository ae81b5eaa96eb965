"""People who use the dashboard over plain HTTP, and the addresses that it has."""

import json
import re
from html import unescape
from typing import NamedTuple

from bot.web.dashboard import routes

BASE = "/repos/acme/llvm-project"
PAGES = [path.replace(routes.NUMBER, "1") for path in routes.PAGES]
LISTS = ["", "/review", "/backlog", "/groups", "/groups/1", "/issues", "/health"]
CHANGES = list(routes.CHANGES)
POSTS = [*CHANGES, "/try"]
READS = [*PAGES, *(f"{path}?format={form}" for path in LISTS for form in ("json", "csv")), "/issues?q=lane"]


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict
    path: str

    @property
    def words(self):
        """The page's text, without its markup."""
        return " ".join(unescape(re.sub(r"<[^>]*>", "", self.text)).split())

    def values(self, name):
        return [unescape(value) for value in re.findall(rf'name="{name}" value="([^"]*)"', self.text)]


class Visitor:
    def __init__(self, session, bot):
        self.session, self.bot = session, bot

    async def send(self, method, path, **options):
        async with self.session.request(method, self.bot.client.make_url(path), **options) as response:
            return Reply(response.status, await response.text(), response.headers, response.url.path_qs)

    async def get(self, path, **options):
        return await self.send("GET", path, **options)

    async def listed(self, path, base=BASE):
        return json.loads((await self.get(f"{base}{path}{'&' if '?' in path else '?'}format=json")).text)["items"]

    async def numbers(self, path):
        return [item["number"] for item in await self.listed(path)]

    async def token(self):
        tokens = (await self.get("/")).values("csrf") or (await self.get(f"{BASE}/try")).values("csrf")
        return tokens[0]

    async def post(self, path, base=BASE, **fields):
        fields = {"csrf": fields.get("csrf") or await self.token(), **fields}
        pairs = [(name, v) for name, value in fields.items() for v in (value if isinstance(value, list) else [value])]
        return await self.send("POST", base + path, data=pairs)

    async def answer(self, answer, *proposals, **fields):
        return await self.post("/answers", answer=answer, item=list(map(json.dumps, proposals)), **fields)

    async def undo(self, reply):
        """Press Undo in the notice of that page."""
        notice = reply._replace(text=reply.text.partition('id="toast"')[2])
        return await self.post("/undo", action=notice.values("action"))

    async def sign_in(self, login, path="/auth/sign-in"):
        self.bot.github.browser_user = login
        return await self.get(path)
