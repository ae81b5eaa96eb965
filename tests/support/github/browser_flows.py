"""The pages that a browser passes through: signing in, and registering an App from a manifest."""

import base64
import hashlib
import json
import secrets
from html import escape

from aiohttp import web
from yarl import URL

from tests.support.github import payloads
from tests.support.github.answers import not_found
from tests.support.github.tokens import USER_TOKEN_SECONDS

MANIFEST_KEYS = {
    *("name", "url", "description", "public", "hook_attributes", "redirect_url", "callback_urls"),
    *("setup_url", "setup_on_update", "request_oauth_on_install", "default_permissions", "default_events"),
}
PERMISSION_FOR_EVENT = {
    "issue_comment": "issues",
    "issues": "issues",
    "label": "metadata",
    "push": "contents",
    "repository": "metadata",
}
SIGN_IN_FORM = """<form method="post"><label>Username <input name="login"></label>
<button name="choice" value="authorize">Authorize</button>
<button name="choice" value="cancel">Cancel</button></form>"""


def _page(title, body):
    html = f'<!doctype html><html lang="en"><title>{title}</title><h1>{title}</h1>{body}</html>'
    return web.Response(text=html, content_type="text/html")


def _send_back(url, request, **query):
    state = {"state": request.query["state"]} if "state" in request.query else {}
    return web.HTTPFound(URL(url).update_query(query | state))


class SignInFlow:
    def __init__(self, github):
        self._github = github
        self._grants = {}  # Code to (login, the query that asked for it).

    def routes(self):
        return [
            web.get("/login/oauth/authorize", self._ask),
            web.post("/login/oauth/authorize", self._decide),
            web.post("/login/oauth/access_token", self._exchange),
        ]

    async def _ask(self, request):
        self._check(request.query)
        if self._github.browser_user:
            raise self._grant(request, self._github.browser_user)
        return _page("Sign in to GitHub", SIGN_IN_FORM)

    async def _decide(self, request):
        self._check(request.query)
        form = await request.post()
        if form.get("choice") == "cancel":
            raise _send_back(request.query["redirect_uri"], request, error="access_denied")
        raise self._grant(request, form["login"])

    def _check(self, query):
        if query.get("client_id") != self._github.client_id:
            raise web.HTTPNotFound
        registered = self._github.callback_urls
        if "redirect_uri" not in query or (registered and query["redirect_uri"] not in registered):
            raise web.HTTPBadRequest(text="The redirect_uri is not associated with this application.")
        if "code_challenge" in query and query.get("code_challenge_method") != "S256":
            raise web.HTTPBadRequest(text="The code_challenge_method must be S256.")

    def _grant(self, request, login):
        code = secrets.token_hex(10)
        self._grants[code] = login, request.query
        return _send_back(request.query["redirect_uri"], request, code=code)

    async def _exchange(self, request):
        """Failures too have status 200, and the answer is a form unless JSON is asked for."""
        answer = self._redeem(await request.post())
        if "json" in request.headers.get("Accept", ""):
            return web.json_response(answer)
        return web.Response(
            text=URL().with_query(answer).query_string, content_type="application/x-www-form-urlencoded"
        )

    def _redeem(self, form):
        if (form.get("client_id"), form.get("client_secret")) != (self._github.client_id, self._github.client_secret):
            return {"error": "incorrect_client_credentials", "error_description": "The client secret is incorrect."}
        login, asked = self._grants.pop(form.get("code"), (None, {}))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        if login is None or asked.get("code_challenge") not in (None, proof.decode().rstrip("=")):
            return {"error": "bad_verification_code", "error_description": "The code is incorrect or expired."}
        if form.get("redirect_uri") not in (None, asked["redirect_uri"]):
            return {"error": "redirect_uri_mismatch", "error_description": "The redirect_uri does not match."}
        token = self._github.token_for(login)
        return {"access_token": token, "expires_in": USER_TOKEN_SECONDS, "token_type": "bearer", "scope": ""}


class ManifestFlow:
    """Registering gives this server's one App the manifest's permissions, events and callbacks."""

    def __init__(self, github):
        self._github = github
        self._manifests = {}  # By code.

    def routes(self):
        return [
            web.post("/settings/apps/new", self._review),
            web.post("/organizations/{organization}/settings/apps/new", self._review),
            web.get("/apps/{slug}/installations/new", self._install_page),
        ]

    def api_routes(self):
        return [web.post("/app-manifests/{code}/conversions", self._convert)]

    async def _review(self, request):
        form = await request.post()
        manifest = json.loads(form["manifest"])
        if problems := _manifest_problems(manifest):
            raise web.HTTPUnprocessableEntity(text=f"Invalid GitHub App configuration: {'; '.join(problems)}")
        if not (self._github.browser_user or "confirmed" in form):
            field = f'<input type="hidden" name="manifest" value="{escape(form["manifest"])}">'
            button = '<button name="confirmed">Create GitHub App</button>'
            return _page("Register a new GitHub App", f'<form method="post">{field}{button}</form>')
        code = secrets.token_hex(20)
        self._manifests[code] = manifest, request.match_info.get("organization", self._github.app_owner)
        raise _send_back(manifest["redirect_url"], request, code=code)

    async def _convert(self, request):
        github = self._github
        if request.match_info["code"] not in self._manifests:
            raise not_found()
        manifest, github.app_owner = self._manifests.pop(request.match_info["code"])
        github.permissions = manifest.get("default_permissions", {})
        github.events = manifest.get("default_events", [])
        github.callback_urls = manifest.get("callback_urls", [])
        credentials = {
            "client_secret": github.client_secret,
            "webhook_secret": github.webhook_secret,
            "pem": github.private_key,
        }
        return web.json_response(payloads.app(github) | credentials, status=201)

    async def _install_page(self, request):
        return _page("Install the App", "")


def _manifest_problems(manifest):
    permissions = manifest.get("default_permissions", {})
    return [
        *(f"{key} is not a permitted key" for key in manifest.keys() - MANIFEST_KEYS),
        *(f"{key} is missing" for key in {"url", "redirect_url"} - manifest.keys()),
        *(
            f"the event {event} lacks its permission"
            for event in manifest.get("default_events", [])
            if PERMISSION_FOR_EVENT.get(event) not in permissions
        ),
    ]
