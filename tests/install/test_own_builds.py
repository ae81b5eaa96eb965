import json
import os
import shutil

import pytest

from bot.execution.builds import InstalledBuilds
from bot.sandbox import Toolchains, Unconfined, find_toolchains
from bot.sandbox import toolchains as finding
from bot.sandbox.identities import read_identity
from bot.sandbox.toolchains import Identity, toolchains_folder
from tests.install.registries import saying

COMMIT = "5332c68297a68fafd596277d7686f91009ebf1cb"


def build_in(folder, text="LLVM version 23.0.0git", tool="llc"):
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    (folder / "bin" / tool).write_text(saying(text))
    (folder / "bin" / tool).chmod(0o755)
    os.utime(folder / "bin" / tool, (0, 1_767_268_800))
    return folder


@pytest.mark.parametrize(
    ("said", "identity"),
    [
        ("Debian LLVM version 19.1.7\n  Optimized build.", Identity("llvm", "19.1.7")),
        ("Ubuntu clang version 18.1.3 (1ubuntu1)", Identity("llvm", "18.1.3")),
        (
            f"clang version 23.0.0git (https://github.com/llvm/llvm-project {COMMIT})\nBuild config: +assertions",
            Identity("llvm", "23.0.0git", True, COMMIT[:12]),
        ),
        (
            f"  IREE compiler version 3.14.0rc20261115 @ {COMMIT}\n  LLVM version 24.0.0git",
            Identity("iree", "3.14.0", False, COMMIT[:12]),
        ),
        ("onnx-mlir version 0.5.0 (5332c68)\nLLVM version 21.0.0git", Identity("llvm", "21.0.0git", False, "5332c68")),
        ("LLD 21.1.8 (compatible with GNU linkers)", Identity("llvm", "21.1.8")),
        ("tool version 20261115", Identity("llvm", "unknown")),
    ],
)
def test_what_a_build_says_of_itself(said, identity):
    assert read_identity(said) == identity


@pytest.mark.parametrize(("text", "revision"), [("", "2026-01-01"), (f" (url {COMMIT})", COMMIT[:12])])
def test_a_folder_is_listed_with_its_commit_or_date(toolchains, tmp_path, text, revision):
    toolchains("add", build_in(tmp_path / "nightly/build", f"clang version 23.0.0git{text}", "clang"))
    listed = json.loads(toolchains("list", "--json"))
    assert (listed["name"], listed["version"], listed["revision"]) == ("nightly", "23.0.0git", revision)
    assert "already registered as nightly" in toolchains("add", tmp_path / "nightly/build/bin")


@pytest.mark.parametrize("by_name", [True, False])
def test_removing_a_folder_keeps_its_files(toolchains, tmp_path, by_name):
    toolchains("add", build_in(tmp_path / "nightly"), "--name", "trunk")
    toolchains("remove", "trunk" if by_name else tmp_path / "nightly")
    assert not find_toolchains()
    assert (tmp_path / "nightly/bin/llc").exists()


def test_a_name_is_plain_and_never_taken_over(toolchains, tmp_path):
    toolchains("add", build_in(tmp_path / "a/nightly"))
    assert "--name" in toolchains("add", build_in(tmp_path / "b/nightly"), fails=True)
    assert "cannot be a name" in toolchains("add", tmp_path / "b/nightly", "--name", "../up", fails=True)
    assert [toolchain.folder for toolchain in find_toolchains()] == [tmp_path / "a/nightly/bin"]


def test_a_folder_that_does_not_start_is_refused(toolchains, tmp_path):
    (build_in(tmp_path / "nightly") / "bin/llc").write_text("#!/bin/sh\necho 'no libz' >&2; exit 127")
    assert "does not start: no libz" in toolchains("add", tmp_path / "nightly", fails=True)


def test_a_link_is_followed_anew_and_a_folder_that_is_gone_spares_the_rest(toolchains, tmp_path):
    (tmp_path / "latest").symlink_to(build_in(tmp_path / "monday"))
    toolchains("add", tmp_path / "latest", build_in(tmp_path / "other"))
    (tmp_path / "latest").unlink()
    (tmp_path / "latest").symlink_to(build_in(tmp_path / "tuesday", "LLVM version 24.0.0git"))
    assert "latest: 24.0.0git" in toolchains("list")
    shutil.rmtree(tmp_path / "tuesday")
    assert "is not a folder" in toolchains("list")
    assert [toolchain.name for toolchain in find_toolchains()] == ["other"]


def test_a_build_is_asked_once_until_it_changes(folder, tmp_path):
    class Counting(Unconfined):
        starts = 0

        def run(self, process, stop=None):
            Counting.starts += 1
            return super().run(process, stop)

    def versions_in_a_new_command():
        return [build.version for build in InstalledBuilds(Counting(), Toolchains([tmp_path / "own"])).working()]

    build_in(tmp_path / "own")
    assert versions_in_a_new_command() == versions_in_a_new_command() == ["23.0.0git"]
    assert Counting.starts == 1
    build_in(tmp_path / "own", "LLVM version 23.1.0")
    assert versions_in_a_new_command() == ["23.1.0"]


def test_flang_is_found_by_its_former_name(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "RUNNABLE", ("flang",))
    [toolchain] = find_toolchains([build_in(tmp_path / "own", tool="flang-new")])
    assert (toolchain.tools, toolchain.path("flang").name) == ({"flang"}, "flang-new")


@pytest.mark.parametrize(
    ("user", "data", "expected"),
    [(1000, "", "/home/ann/.local/share"), (0, "", "/usr/local/share"), (0, "/data", "/data")],
)
def test_the_default_folder(monkeypatch, user, data, expected):
    for name, value in {"TOOLCHAINS_DIR": "", "HOME": "/home/ann", "XDG_DATA_HOME": data}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert str(toolchains_folder()) == f"{expected}/crash-triage/toolchains"
