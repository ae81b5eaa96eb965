"""Checking the App: its key, rights, webhook, installations and sign-in."""

from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import timedelta
from http import HTTPStatus

import aiohttp

from bot.github import GitHubApp
from bot.github.errors import GitHubError, Gone, Unauthorized
from bot.github.manifest import EVENTS, missing_permissions
from bot.github.models import AppDetails, Installation
from bot.server_settings import ServerSettings
from bot.services.context import app_of
from bot.services.doctor import Diagnosis, Grade
from bot.services.repositories.installations import may_install
from bot.services.repositories.registering import address_problem
from bot.store.database import now

RECENT_DELIVERIES = timedelta(hours=1)
APP_PAGE = "the App's settings on GitHub"


async def check(settings: ServerSettings, http: aiohttp.ClientSession) -> AsyncIterator[Diagnosis]:
    if (app := app_of(settings, http, throttle=None)) is None:
        remedy = "Run `crash-triage serve` and open its set-up link, or set GITHUB_APP_ID and GITHUB_PRIVATE_KEY."
        yield Diagnosis(Grade.FAULT, "App", "None is configured.", remedy)
    else:
        try:
            async for finding in _ask_github(settings, app):
                yield finding
        except GitHubError as error:
            yield _unanswered(settings, error)
        if not settings.github_webhook_secret:
            remedy = f"Choose one in {APP_PAGE}, and set GITHUB_WEBHOOK_SECRET to it."
            yield Diagnosis(Grade.FAULT, "Webhook", "It has no secret, so every delivery is refused.", remedy)
        yield _sign_in(settings)
    if settings.public_url and (problem := address_problem(settings.public_url, settings.github_api_url)):
        yield Diagnosis(Grade.NOTE, "Address", problem, "That is fine if the App's webhook comes through a tunnel.")


async def _ask_github(settings: ServerSettings, app: GitHubApp) -> AsyncIterator[Diagnosis]:
    details = await app.details()
    yield Diagnosis(Grade.OK, "Key", f"GitHub accepts it for the App {details.slug}.")
    yield _permissions(details)
    yield _events(details)
    for finding in _installations(settings, details, await app.installations()):
        yield finding
    if settings.github_webhook_secret:
        yield await _deliveries(app)


def _unanswered(settings: ServerSettings, error: GitHubError) -> Diagnosis:
    if isinstance(error, Unauthorized):
        remedy = (
            f"Set GITHUB_PRIVATE_KEY to the whole text of a .pem file from {APP_PAGE}, and GITHUB_APP_ID to the App ID "
            "there. This machine's clock must be right to within a minute."
        )
        return Diagnosis(Grade.FAULT, "Key", f"{error}.", remedy)
    remedy = (
        f"Check GITHUB_APP_ID, and that this machine reaches GITHUB_API_URL ({settings.github_api_url}). "
        "An Enterprise Server's ends in /api/v3."
    )
    return Diagnosis(Grade.FAULT, "GitHub", f"{error}.", remedy)


def _permissions(details: AppDetails) -> Diagnosis:
    if missing := missing_permissions(details.permissions):
        remedy = f"Add them under 'Permissions & events' in {APP_PAGE}."
        return Diagnosis(Grade.FAULT, "Permissions", f"The App lacks {_spell(missing)}.", remedy)
    return Diagnosis(Grade.OK, "Permissions", f"{_spell(details.permissions)}.")


def _events(details: AppDetails) -> Diagnosis:
    if missing := [event for event in EVENTS if event not in details.events]:
        remedy = f"Subscribe under 'Permissions & events' in {APP_PAGE}."
        return Diagnosis(Grade.FAULT, "Events", f"The App is not sent {', '.join(missing)}.", remedy)
    return Diagnosis(Grade.OK, "Events", f"{', '.join(EVENTS)}.")


def _installations(settings: ServerSettings, details: AppDetails, found: list[Installation]) -> Iterator[Diagnosis]:
    if not found:
        yield Diagnosis(Grade.NOTE, "Installation", "There is none yet.", f"Choose 'Install App' in {APP_PAGE}.")
    for installation in found:
        account = installation.account
        if not may_install(settings, details, account):
            grade, state, remedy = Grade.NOTE, "is ignored", f"To serve it, add {account} to ALLOWED_OWNERS."
        elif installation.suspended:
            grade, state, remedy = Grade.NOTE, "is suspended", "Whoever suspended it can lift that on GitHub."
        elif missing := missing_permissions(installation.permissions):
            grade, state = Grade.FAULT, f"has not granted {_spell(missing)}"
            remedy = f"An owner of {account} must accept the App's new permissions, under Settings > GitHub Apps."
        else:
            grade, state, remedy = Grade.OK, "is served", ""
        yield Diagnosis(grade, "Installation", f"{account} {state}.", remedy)


async def _deliveries(app: GitHubApp) -> Diagnosis:
    """GitHub never shows its copy of the secret, but it does record how the bot answered."""
    try:
        failed = await app.failed_deliveries(now() - RECENT_DELIVERIES)
    except Gone:
        return Diagnosis(Grade.OK, "Webhook", "It has a secret. This server keeps no deliveries to check it against.")
    if not failed:
        return Diagnosis(Grade.OK, "Webhook", "It has a secret, and no delivery has failed in the last hour.")
    status = failed[-1].status_code
    fact = f"Deliveries that failed in the last hour: {len(failed):,}. The last got {status or 'no answer'}."
    if status == HTTPStatus.UNAUTHORIZED:
        remedy = f"Make GITHUB_WEBHOOK_SECRET the same as the secret in {APP_PAGE}, and restart the bot."
        return Diagnosis(Grade.FAULT, "Webhook", fact, remedy)
    if status == HTTPStatus.FORBIDDEN:
        remedy = "That is normal during set-up, until the bot has its secret. Later, suspect a proxy."
        return Diagnosis(Grade.NOTE, "Webhook", fact, remedy)
    remedy = f"If the bot was running, check that the webhook URL in {APP_PAGE} leads here and ends in /webhook."
    return Diagnosis(Grade.NOTE, "Webhook", fact, remedy)


def _sign_in(settings: ServerSettings) -> Diagnosis:
    needed = {
        "GITHUB_CLIENT_ID": settings.github_client_id,
        "GITHUB_CLIENT_SECRET": settings.github_client_secret,
        "PUBLIC_URL": settings.public_url,
    }
    if missing := [name for name, value in needed.items() if not value]:
        return Diagnosis(Grade.NOTE, "Sign-in", "Nobody can sign in to the dashboard.", f"Set {', '.join(missing)}.")
    return Diagnosis(Grade.OK, "Sign-in", f"It is offered at {settings.public_url}.")


def _spell(permissions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} ({level})" for name, level in sorted(permissions.items()))
