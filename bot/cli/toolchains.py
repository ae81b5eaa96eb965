"""`crash-triage toolchains`: install, list and remove the builds on which reproducers are run."""

import json
import os
import re
import signal
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from rich import progress as display
from rich.console import Console

from bot.core.errors import UserError
from bot.execution.builds import InstalledBuild, InstalledBuilds
from bot.install.folder import Folder, changing, megabytes_in
from bot.install.packages import Spec, names_package, parse_specs
from bot.sandbox import Runner, Sandbox, SandboxError, Toolchains, Unconfined, own_build
from bot.sandbox.toolchains import RECORD, Record, records, toolchains_folder, unusable

NAME = re.compile(r"\w[\w.+-]{0,63}")
GENERIC_FOLDERS = ("bin", "build", "install", "out", "Debug", "Release", "RelWithDebInfo")


@click.group()
def toolchains() -> None:
    """Install, list or remove the compilers that run reproducers.

    They live in TOOLCHAINS_DIR, by default ~/.local/share/crash-triage/toolchains, or for root
    /usr/local/share/crash-triage/toolchains. Every command finds them there, beside Debian's.
    """


@toolchains.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@click.option("--name", help="What to call a folder. By default it is called as on disk.")
def add(specs: tuple[str, ...], name: str | None) -> None:
    """Install releases, or register a build of your own. What is there already is left as it is.

    SPEC is a release (llvm@19, iree@3.14), a range (llvm@17..23), a package's newest release (catalyst), or a folder.
    """
    folders = [text for text in specs if not names_package(text) and ("/" in text or Path(text).is_dir())]
    wanted = [spec for text in specs if text not in folders for spec in parse_specs(text)]
    if name is not None and len(folders) != 1:
        raise click.UsageError("--name is for one folder.")
    for folder in folders:
        _register(Path(folder), name)
    for spec in wanted:
        if homes := _installed(spec):
            click.echo(f"{homes[-1].name} is already installed.")
    if not all(map(_installed, wanted)):
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # Cleans up, as Ctrl-C does.
        click.get_current_context().call_on_close(partial(signal.signal, signal.SIGTERM, previous))
        with changing(_say) as changed:
            _install(changed, [spec for spec in wanted if not _installed(spec)])
        _check_in_sandbox()


@toolchains.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object on a line for each.")
def list_(as_json: bool) -> None:
    """List the builds on which reproducers are run."""
    builds = InstalledBuilds(_runner(), Toolchains()).all()
    for installed in builds:
        click.echo(json.dumps(_as_json(installed)) if as_json else installed.describe())
    for name, cause in unusable().items():
        _say(f"{name}: {cause}")
    if not builds:
        _say(f"No toolchain is in {toolchains_folder()}. Try `crash-triage toolchains add llvm@17..23`.")


@toolchains.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
def remove(specs: tuple[str, ...]) -> None:
    """Delete releases, or forget a build of your own, whose files stay. SPEC is as for `add`, or a name from `list`."""
    with changing(_say) as changed:
        for home in dict.fromkeys([home for text in specs for home in _named(text)]):
            changed.remove(home.name)
            click.echo(f"Removed {home.name}.")


def _install(folder: Folder, specs: Sequence[Spec]) -> None:
    from bot.install.releases import Installer, megabytes_needed  # Only here is rattler worth loading.

    installer = Installer(folder)
    plans = list({plan.name: plan for plan in map(installer.plan, specs)}.values())
    if not plans:
        return
    needed, free = megabytes_needed(plans), folder.free_megabytes
    room = f"up to {needed:,} MB in {folder.path}, which has {free:,} MB free"
    if needed > free:
        raise UserError(f"The disk is too full: that needs {room}. Add fewer releases, or set TOOLCHAINS_DIR.")
    _say(f"Installing {', '.join(plan.name for plan in plans)}. This needs {room}.")
    console = Console(stderr=True)
    columns = (display.TextColumn("{task.description}"), display.BarColumn(), display.TimeElapsedColumn())
    for done, plan in enumerate(plans, 1):
        with display.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(f"{plan.name} ({done} of {len(plans)})", total=1 if plan.conda else None)
            installer.install(plan, plans[done:], partial(bar.advance, task))
        home = folder.path / plan.name
        installed = InstalledBuild(records()[home].toolchain(home), Unconfined())
        click.echo(f"Installed {installed.describe()}, {megabytes_in(home):,} MB.")


def _check_in_sandbox() -> None:
    """This also has Debian's builds identified, so that later commands need not start them."""
    runner = _runner()
    builds = InstalledBuilds(runner, Toolchains()).working().values()
    if isinstance(runner, Sandbox):
        runner.check_mounts([mount for installed in builds for mount in installed.toolchain.mounts])
    if not any(installed.symbolizer for installed in builds):
        _say("No toolchain has llvm-symbolizer, so traces may lack names. A release of llvm brings one.")


def _register(given: Path, name: str | None) -> None:
    if homes := _registered(given):
        click.echo(f"{given} is already registered as {homes[0].name}.")
        return
    toolchain = own_build(given)
    name = name or next((part for part in reversed(given.absolute().parts) if _is_telling(part)), "own")
    if not NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot be a name. Use letters, digits and `._+-`.")
    installed = InstalledBuild(toolchain, _runner())
    if not installed.identify():
        raise UserError(f"The toolchain {given} does not start: {installed.ask_version().output.strip()}")
    with changing(_say) as changed:
        if (changed.path / name) in records().keys() - _registered(given):
            raise UserError(f"Another build is called {name}. Remove it, or give this one a --name.")
        # As given, so that a link such as `latest` is followed anew each time.
        changed.publish(changed.draft(name), Record(own_build=str(given.absolute())))
    click.echo(f"Registered {name}, which is {installed.describe()}.")


def _is_telling(part: str) -> bool:
    return part not in GENERIC_FOLDERS and NAME.fullmatch(part) is not None


def _installed(spec: Spec) -> list[Path]:
    prefix = f"{spec.package.name}@"
    return [
        home for home, kept in records().items() if home.name.startswith(prefix) and spec.matches(kept.package_version)
    ]


def _registered(given: Path) -> list[Path]:
    def programs(folder: Path) -> Path:
        return Path(os.path.realpath(folder if folder.name == "bin" else folder / "bin"))

    return [
        home for home, kept in records().items() if kept.own_build and programs(Path(kept.own_build)) == programs(given)
    ]


def _named(text: str) -> list[Path]:
    if exact := [record.parent for record in toolchains_folder().glob(f"*/{RECORD}") if record.parent.name == text]:
        return exact
    homes = (
        [home for spec in parse_specs(text) for home in _installed(spec)]
        if names_package(text)
        else _registered(Path(text))
    )
    if not homes:
        raise UserError(f"{text} is not in {toolchains_folder()}, so nothing was removed. See `toolchains list`.")
    return homes


def _runner() -> Runner:
    """The builds are only asked for their versions, which needs no sandbox; but with one, they must start in it."""
    sandbox = Sandbox()
    try:
        sandbox.self_test()
    except SandboxError:
        return Unconfined()
    return sandbox


def _as_json(installed: InstalledBuild) -> dict[str, object]:
    build, toolchain = installed.identify(), installed.toolchain
    return {
        "name": toolchain.name,
        "project": build and build.project,
        "version": build and build.version,
        "assertions": build and build.has_assertions,
        "revision": installed.revision,
        "folder": str(toolchain.folder),
        "tools": sorted(toolchain.tools),
    }


def _say(text: str) -> None:
    click.echo(text, err=True)
