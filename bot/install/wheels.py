"""Choosing and installing wheels, through uv."""

import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from bot.core.errors import UserError
from bot.install.packages import Package, Spec

OPTIONS = ("--quiet", "--color=never", "--only-binary=:all:", "--no-python-downloads", "--system-certs")
UNSATISFIABLE = "No solution found"


class Wheels:
    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def choose(self, spec: Spec) -> str:
        """The newest version of that release."""
        package = spec.package
        wanted = f"{package.wheel}=={'.'.join(spec.release)}.*" if spec.release else str(package.wheel)
        python = [f"--python={sys.executable}", *([f"--python-version={package.python}"] if package.python else [])]
        done = self._uv("compile", "-", "--no-deps", "--no-header", "--no-annotate", *python, stdin=wanted)
        if done.returncode == 0:
            return done.stdout.strip().rpartition("==")[2]
        if UNSATISFIABLE in done.stderr:
            raise UserError(f"PyPI has no wheel of {spec} for this machine:\n{done.stderr.strip()}")
        raise UserError(
            f"Cannot read PyPI: {done.stderr.strip()}\nCheck the network, or name a mirror in UV_DEFAULT_INDEX."
        )

    def install(self, package: Package, version: str, folder: Path) -> None:
        alone = [f"--python={sys.executable}", "--no-deps", f"--target={folder / 'wheel'}"]
        # Compiled now, since the sandbox cannot write bytecode later.
        environment = [f"--python={folder / 'bin/python'}", "--compile-bytecode"]
        done = self._uv("install", f"{package.wheel}=={version}", *(environment if package.python else alone))
        if done.returncode != 0:
            raise UserError(f"Cannot install {folder.name}: {done.stderr.strip()}")

    def _uv(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [find_uv_bin(), "pip", *arguments, *OPTIONS, f"--cache-dir={self._cache / 'uv'}"]
        # Not in the user's own folder, whose project may have settings for uv.
        return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", cwd="/")
