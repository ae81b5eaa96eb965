"""Checking SOURCES. Nothing is fetched or built."""

import time
from collections.abc import Iterator

from bot.core.bisection import short
from bot.core.errors import UserError
from bot.execution.builds import InstalledBuild
from bot.sandbox import Sandbox, own_build
from bot.server_settings import ServerSettings
from bot.services.bisect.nightly import is_registered, nightly_link
from bot.services.bisect.sources import cache_of
from bot.services.doctor import Diagnosis, Grade
from bot.services.doctor.machine import check_folder
from bot.source.git import Checkout

STALE_SECONDS = 3 * 86_400


def check(settings: ServerSettings, *, verify_only: bool) -> Iterator[Diagnosis]:
    if not settings.sources:
        return
    if not (settings.verify or verify_only):
        remedy = "Set SOURCES on a worker that runs reproducers."
        yield Diagnosis(Grade.FAULT, "Source", "VERIFY is off, so nothing is built here.", remedy)
        return
    cache = cache_of(settings).folder
    yield check_folder("Build cache", cache, f"{cache} can be written.")
    if settings.has_app:
        fact = "The build command runs as a user who can read the App's key."
        yield Diagnosis(Grade.NOTE, "Source", fact, "Set SOURCES on a `worker --verify-only` that has no key.")
    for name, source in settings.sources.items():
        try:
            checkout = Checkout(source.checkout)
            head = checkout.head_of(source.branch)
        except UserError as error:
            yield Diagnosis(Grade.FAULT, "Source", f"{name}: {error}", "Mend its `checkout` or `branch` in SOURCES.")
            continue
        yield Diagnosis(Grade.OK, "Source", f"{name}: {source.branch} is at {short(head)} in {source.checkout}.")
        if (checkout.store / "shallow").exists() or not checkout.tags():
            fact = f"{name}: the checkout is shallow or has no tags, so a release may have no place in it."
            yield Diagnosis(Grade.NOTE, "Source", fact, "Clone all of its history.")
        yield _nightly(settings, name)


def _nightly(settings: ServerSettings, name: str) -> Diagnosis:
    link, in_log = nightly_link(settings, name), "A running worker builds it, and logs why if it cannot."
    if not link.exists():
        return Diagnosis(Grade.NOTE, "Nightly", f"{name} has no nightly build yet.", in_log)
    if not is_registered(link):
        remedy = f"Run `crash-triage toolchains add {link}`, as a user who can write in TOOLCHAINS_DIR."
        return Diagnosis(Grade.FAULT, "Nightly", f"{name}: its nightly build is not in the pool.", remedy)
    if (age := time.time() - link.lstat().st_mtime) > STALE_SECONDS:
        return Diagnosis(Grade.NOTE, "Nightly", f"{name}: its nightly build is {age // 86_400:.0f} days old.", in_log)
    try:
        build = InstalledBuild(own_build(link), Sandbox()).identify()
    except UserError as error:
        return Diagnosis(Grade.FAULT, "Nightly", f"{name}: {error}")
    if build and build.has_assertions:
        return Diagnosis(Grade.OK, "Nightly", f"{name}: built from {build.revision}, with assertions.")
    fact = f"{name}: its nightly build does not say that it has assertions."
    return Diagnosis(Grade.NOTE, "Nightly", fact, "Build with -DLLVM_ENABLE_ASSERTIONS=ON.")
