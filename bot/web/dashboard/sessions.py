"""The encrypted cookie, and what is kept in it besides the sign-in: the CSRF token and one notice."""

import hmac
import secrets
import warnings
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from aiohttp import web
from aiohttp_session import Session, get_session
from aiohttp_session.cookie_storage import EncryptedCookieStorage

from bot.server_settings import ServerSettings

LIFETIME = timedelta(hours=8)  # That of GitHub's user tokens.
KEY_BYTES = 32


@dataclass(frozen=True, slots=True)
class FlashMessage:
    """The result of a change, for the page that follows it."""

    done: str = ""
    problem: str = ""
    undo: list[int] = field(default_factory=list)


def cookie_storage(settings: ServerSettings) -> EncryptedCookieStorage:
    """The key comes from the client secret, so every process reads every other's cookies, and a new secret ends all."""
    # The library's own way of storing things on a request, which aiohttp would warn the operator about.
    warnings.filterwarnings("ignore", category=web.NotAppKeyWarning, module="aiohttp_session")
    secret = settings.github_client_secret
    seed = secret.get_secret_value().encode() if secret else secrets.token_bytes(KEY_BYTES)
    is_https = settings.public_url.startswith("https:")
    return EncryptedCookieStorage(
        hmac.digest(seed, b"crash-triage session", "sha256"),
        cookie_name="__Host-crash-triage" if is_https else "crash-triage",
        max_age=int(LIFETIME.total_seconds()),
        secure=is_https,
        samesite="Lax",
    )


def csrf_token(session: Session) -> str:
    return str(session.setdefault("csrf", secrets.token_urlsafe()))


async def check_csrf(request: web.Request) -> None:
    try:
        sent = (await request.post()).get("csrf")
    except (ValueError, LookupError) as error:
        raise web.HTTPBadRequest(text="The form could not be read.") from error
    if not is_same_secret(sent, (await get_session(request)).get("csrf")):
        raise web.HTTPForbidden(text="This form is out of date, or came from another site. Reload the page.")


def is_same_secret(sent: object, kept: str | None) -> bool:
    return kept is not None and isinstance(sent, str) and sent.isascii() and secrets.compare_digest(sent, kept)


def leave_notice(session: Session, notice: FlashMessage) -> None:
    session["notice"] = asdict(notice)


def take_notice(session: Session) -> FlashMessage | None:
    return FlashMessage(**session.pop("notice")) if "notice" in session else None
