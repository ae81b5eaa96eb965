"""Becoming a GitHub App: what must hold before one is registered, and keeping its credentials afterwards."""

import ipaddress
import os
import tempfile
from enum import IntEnum
from pathlib import Path

from yarl import URL

from bot.github.manifest import Registration
from bot.server_settings import CREDENTIALS_FILE, ServerSettings

GITHUB_HOSTED = (".github.com", ".ghe.com")
INTERNAL_DOMAINS = (".local", ".internal", ".home.arpa")
ADDRESS_REMEDY = (
    "Set PUBLIC_URL to the address at which GitHub can reach this server, such as https://triage.example.org, and "
    "start it again. On a laptop, use a tunnel's address."
)


class Reach(IntEnum):
    """From how far away an address can be used."""

    MACHINE = 0
    NETWORK = 1
    INTERNET = 2


def obstacles(settings: ServerSettings, address: str) -> list[str]:
    """Why an App registered now, with its webhook at this address, would not work. Each says what to do."""
    found = []
    if problem := address_problem(address, settings.github_api_url):
        found.append(f"{problem if settings.public_url else 'PUBLIC_URL is not set.'} {ADDRESS_REMEDY}")
    leftovers = ("github_webhook_secret", "github_client_id", "github_client_secret")
    if names := [name.upper() for name in leftovers if getattr(settings, name)]:
        found.append(f"Unset {', '.join(names)} and start the server again. GitHub gives a new App its own.")
    return found


def address_problem(address: str, github_api_url: str) -> str | None:
    """Why GitHub cannot deliver webhooks there. An Enterprise Server may share the bot's network."""
    github_host = URL(github_api_url).host or ""
    needed = Reach.INTERNET if github_host.endswith(GITHUB_HOSTED) else min(_reach(github_host), Reach.NETWORK)
    reach = _reach(URL(address).host or "")
    if reach >= needed:
        return None
    return f"GitHub cannot reach {address}, which is known only on this {reach.name.lower()}."


def _reach(host: str) -> Reach:
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        if f".{host}".endswith(".localhost"):
            return Reach.MACHINE
        return Reach.NETWORK if "." not in host or host.endswith(INTERNAL_DOMAINS) else Reach.INTERNET
    if number.is_loopback or number.is_unspecified:
        return Reach.MACHINE
    return Reach.INTERNET if number.is_global else Reach.NETWORK


def as_variables(registration: Registration, address: str) -> dict[str, str]:
    """The settings that make a process this App, each on one line."""
    return {
        "GITHUB_APP_ID": str(registration.app_id),
        "GITHUB_PRIVATE_KEY": registration.private_key.replace("\n", "\\n"),
        "GITHUB_WEBHOOK_SECRET": registration.webhook_secret,
        "GITHUB_CLIENT_ID": registration.client_id,
        "GITHUB_CLIENT_SECRET": registration.client_secret,
        "PUBLIC_URL": address,
    }


def save_variables(data_dir: Path, variables: dict[str, str]) -> None:
    """Add to the credentials file. No other user can read it at any point, and no process sees half of it."""
    file = data_dir / CREDENTIALS_FILE
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    earlier = file.read_text("utf-8").splitlines() if file.exists() else []
    lines = [*earlier, *(f"{name}='{value}'" for name, value in variables.items())]
    with tempfile.TemporaryDirectory(dir=data_dir) as folder:
        staging = Path(folder, CREDENTIALS_FILE)
        staging.touch(mode=0o600)
        with staging.open("w", encoding="utf-8") as stream:
            print(*lines, sep="\n", file=stream, flush=True)
            os.fsync(stream)
        staging.replace(file)
