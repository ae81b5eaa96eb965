"""Keeping a build of each source's newest commit in the pool."""

import time
from functools import partial
from pathlib import Path

from bot.core.bisection import short
from bot.core.errors import UserError
from bot.execution import Verifier
from bot.execution.builds import InstalledBuild
from bot.install.folder import changing
from bot.sandbox import Runner, own_build
from bot.sandbox.toolchains import Record, records
from bot.server_settings import ServerSettings
from bot.services.bisect.sources import cache_of, with_builder
from bot.source.building import Builder

CHECK_SECONDS = 3 * 3600  # So also the wait after a failure.
DUE_SECONDS = 22 * 3600


def nightly_name(repository: str) -> str:
    return f"nightly-{repository.replace('/', '-')}"[:64]


def nightly_link(settings: ServerSettings, repository: str) -> Path:
    return cache_of(settings).pin_path(nightly_name(repository))


def is_registered(link: Path) -> bool:
    return any(record.own_build == str(link) for record in records().values())


async def keep_nightly(settings: ServerSettings, verifier: Verifier, repository: str) -> None:
    """Raises a UserError if the head gives no working build. The last one that did then stays in the pool."""
    branch, runner = settings.sources[repository].branch, verifier.installed.runner
    await with_builder(settings, repository, partial(_refresh, nightly_name(repository), branch, runner))


def _refresh(name: str, branch: str, runner: Runner, builder: Builder) -> None:
    link = builder.cache.pin_path(name)
    if not link.exists() or link.lstat().st_mtime < time.time() - DUE_SECONDS:
        builder.checkout.fetch(branch, builder.stop)
        head = builder.checkout.head_of(branch)
        with builder.built(head, retry=True) as built:
            if built.failure:
                raise UserError(f"{name} stays as it is: {short(head)} {built.failure}. See {built.log}")
            if not (answer := InstalledBuild(own_build(built.output), runner).ask_version()).succeeded:
                raise UserError(f"{name} stays as it is: {short(head)} does not start: {answer.output.strip()}")
            builder.cache.pin(name, built.output)
    if not is_registered(link):
        try:
            with changing(builder.say) as folder:
                if folder.path / name in records():
                    raise UserError(f"Another toolchain is called {name}.")
                folder.publish(folder.draft(name), Record(own_build=str(link)))
        except UserError as error:
            raise UserError(f"{error} To add the nightly build, run `crash-triage toolchains add {link}`.") from error
