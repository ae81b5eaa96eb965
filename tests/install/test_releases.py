import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from bot.execution.builds import InstalledBuilds, RunMode
from bot.install.folder import Folder
from bot.install.packages import packages
from bot.sandbox import Toolchains, find_toolchains
from bot.sandbox import toolchains as finding
from tests.install.registries import saying
from tests.support.crashes import working_sandbox

pytestmark = pytest.mark.usefixtures("registries")


def names():
    return [toolchain.name for toolchain in find_toolchains()]


def printed(folder, *command):
    return subprocess.check_output(command, env={"PATH": f"{folder}/bin"}, text=True)


@contextmanager
def adding(*specs):
    # Tests that were started in the background have SIGINT ignored, and so would their children.
    command = ["env", "--default-signal=INT", sys.executable, "-m", "bot", "toolchains", "add", *specs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_range_gets_as_many_tools_as_each_release_has(toolchains, folder):
    assert "This needs up to 4,000 MB" in toolchains("add", "llvm@19..21")
    listed = [json.loads(line) for line in toolchains("list", "--json").splitlines()]
    assert [(each["name"], each["version"], {"clang", "llc", "mlir-opt"} & set(each["tools"])) for each in listed] == [
        ("llvm@19", "19.1.0", {"clang", "llc", "mlir-opt"}),
        ("llvm@20", "20.1.8", {"clang", "llc"}),
        ("llvm@21", "21.1.8", {"clang"}),
    ]
    assert listed[0]["folder"] == str(folder / "llvm@19/bin")


def test_a_release_is_fitted_to_its_place(toolchains, folder):
    toolchains("add", "llvm@19")
    home = folder / "llvm@19"
    assert (home / "bin/clang.cfg").read_text() == f"--sysroot {home}/root"
    assert (home / "include/vector").read_text() == "14.0.0"
    assert printed(home, "flang") == "flang\n"
    assert not any((home / name).exists() for name in ("lib/libclang.a", "include/llvm.h", "../.partial"))


@pytest.mark.parametrize(
    ("spec", "name"),
    [("llvm", "llvm@21"), ("llvm@19.1.7", "llvm@19.1.7"), ("iree@3", "iree@3.14"), ("iree@3.9", "iree@3.9")],
)
def test_adding_again_changes_nothing_and_needs_no_network(toolchains, registries, spec, name):
    toolchains("add", spec, spec)
    registries.requests.clear()
    assert toolchains("add", spec) == f"{name} is already installed.\n"
    assert (names(), registries.requests) == ([name], [])


def test_a_tool_that_becomes_known_needs_no_new_installation(toolchains, monkeypatch):
    toolchains("add", "llvm@20")
    monkeypatch.setattr(finding, "RUNNABLE", ("llvm-unheard-of",))
    assert find_toolchains()[0].tools == {"llvm-unheard-of"}


def test_wheels_are_builds_like_any_other(toolchains, folder):
    assert "traces may lack names" in toolchains("add", "iree@3.14", "catalyst")
    found = InstalledBuilds(working_sandbox(), Toolchains()).working()
    assert [(build.project, build.version, build.has_assertions) for build in found] == [
        ("llvm", "22.0.0git", True),
        ("iree", "3.14.0", False),
    ]
    assert "IREE" in printed(folder / "iree@3.14", "iree-opt")


def test_catalyst_is_never_left_to_run_its_own_pipeline(toolchains, folder):
    toolchains("add", "catalyst")
    home = folder / "catalyst@0.15"
    assert printed(home, "mlir-opt", "a.mlir").endswith(" --tool=opt a.mlir --strip-debuginfo\n")
    assert printed(home, "mlir-opt", "--pass-pipeline=any(cse)").endswith(" --tool=opt --pass-pipeline=any(cse)\n")


def test_a_row_can_ask_for_a_python_of_its_own(toolchains, registries, folder, monkeypatch):
    version = "{}.{}".format(*sys.version_info)
    python = {
        "bin/python": f'#!/bin/sh\nPYTHONEXECUTABLE="$0" exec {sys._base_executable} "$@"\n',
        "pyvenv.cfg": f"home = {os.path.dirname(sys._base_executable)}\n",  # noqa: PTH120
    }
    registries.conda("python", f"{version}.0", python)
    registries.wheel("arrays", "2.16.2", {"arrays.py": "from numbers_for_arrays import *"}, ["numbers-for-arrays"])
    registries.wheel("numbers-for-arrays", "1.0", {"numbers_for_arrays.py": "ONE = 1"})
    probe = [["python", "-c", "import arrays"]]
    row = replace(packages()["iree"], name="arrays", project="arrays", wheel="arrays", python=version, probe=probe)
    monkeypatch.setitem(packages(), "arrays", row)
    assert "arrays@2.16: 2.16.2" in toolchains("add", "arrays@2.16")
    assert printed(folder / "arrays@2.16", "python", "-c", "import arrays; print(arrays.ONE)") == "1\n"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("gcc@12", "The packages are llvm, iree, catalyst"),
        ("llvm@", "names no release"),
        ("llvm@trunk", "names no release"),
        ("llvm@21..19", "lower first"),
        ("iree@2.9..3.1", "only in their last number"),
        ("llvm@1..99999", "less than 50"),
        ("llvm@18..19", "It has 19, 20, 21."),
        ("iree@3.1", "no wheel of iree@3.1"),
        ("./absent", "not a folder"),
    ],
)
def test_a_bad_spec_installs_nothing(toolchains, spec, cause):
    assert cause in toolchains("add", "llvm@20", spec, fails=True)
    assert not names()


@pytest.mark.parametrize("spec", ["llvm@19", "iree"])
def test_no_network(toolchains, registries, spec):
    registries.close()
    assert "Check the network" in toolchains("add", spec, fails=True)


def test_a_download_that_is_not_the_published_one_is_refused(toolchains, registries):
    other = registries.conda("clang", "23.1.0", {"bin/clang": saying("other")}).read_bytes()
    registries.conda("clang", "22.1.0", {"bin/clang": saying("published")}).write_bytes(other)
    assert "Cannot install llvm@22" in toolchains("add", "llvm@21..22", fails=True)
    assert names() == ["llvm@21"]


def test_a_release_that_does_not_start_is_not_kept(toolchains, registries):
    registries.conda("clang", "22.1.0", {"bin/clang": "#!/bin/sh\necho 'GLIBC_9 not found' >&2; exit 1"})
    assert "does not start on this machine: GLIBC_9 not found" in toolchains("add", "llvm@22", fails=True)
    assert not names()


def test_a_disk_with_too_little_room_is_found_before_downloading(toolchains, registries, monkeypatch):
    monkeypatch.setattr(Folder, "free_megabytes", 100)
    assert "too full" in toolchains("add", "llvm@19", fails=True)
    assert not any(path.endswith(".tar.bz2") for path in registries.requests)


@pytest.mark.parametrize("spec", ["llvm@22", "iree@4.0"])
def test_a_disk_that_fills_meanwhile(registries, folder, spec):
    working_sandbox()
    registries.conda("clang", "22.1.0", {"bin/clang": "#" * 3_000_000})
    registries.wheel("iree-base-compiler", "4.0.0", {"large": "#" * 3_000_000})
    folder.mkdir()
    script = "from bot.install.folder import Folder; Folder.free_megabytes = 10**6; from bot.cli import main; main()"
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", folder]
    done = subprocess.run([*small_disk, sys.executable, "-c", script, "toolchains", "add", spec], capture_output=True)
    assert b"No space left on device" in done.stderr
    assert b"Traceback" not in done.stderr


def test_a_folder_that_cannot_be_written(toolchains, folder):
    folder.touch()
    assert f"Cannot write in {folder}" in toolchains("add", "llvm@19", fails=True)


def test_other_files_in_the_folder_are_never_touched(toolchains, folder):
    (folder / "llvm@19").mkdir(parents=True)
    (folder / "llvm@19/notes").touch()
    assert "is in the way" in toolchains("add", "llvm@19", fails=True)
    toolchains("remove", "llvm@19", fails=True)
    assert (folder / "llvm@19/notes").exists()


def test_a_damaged_record_is_mended_by_adding_again(toolchains, folder):
    toolchains("add", "llvm@21")
    (folder / "llvm@21/toolchain.json").write_text('{"own_bu')
    assert not names()
    toolchains("add", "llvm@21")
    assert names() == ["llvm@21"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_command_keeps_whole_releases_and_can_be_repeated(toolchains, registries, folder, sent):
    registries.held = "llvm-tools-20"
    with adding("llvm@19..20") as process:
        assert registries.holding.wait(120)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[0]
    assert names() == ["llvm@19"]
    assert (folder / ".partial").exists() is (sent == signal.SIGKILL)
    registries.released.set()
    toolchains("add", "llvm@19..20")
    assert names() == ["llvm@19", "llvm@20"]
    assert not (folder / ".partial").exists()


def test_two_commands_at_once_install_a_release_once(registries, folder):
    registries.held = "clang-21"
    with adding("llvm@21") as first:
        assert registries.holding.wait(120)
        with adding("llvm@20..21") as second:
            assert second.stdout.readline().startswith("Waiting for another command")
            registries.released.set()
            assert (first.wait(), second.wait()) == (0, 0)
    assert names() == ["llvm@20", "llvm@21"]
    assert sum("clang-21" in path for path in registries.requests) == 1


def test_a_worker_follows_what_is_added_and_removed_and_starts_nothing(toolchains, folder):
    builds = InstalledBuilds(None, Toolchains())
    assert not builds.working()
    toolchains("add", "llvm@19..20")
    assert [build.release for build in builds.working()] == [19, 20]
    assert toolchains("remove", "llvm@17..19") == "Removed llvm@19.\n"
    assert [build.release for build in builds.working()] == [20]
    assert not any(folder.rglob("mlir-opt"))


def test_a_release_borrows_a_symbolizer_whatever_the_umask(toolchains):
    umask = os.umask(0o077)
    try:
        toolchains("add", "llvm@19..21")
    finally:
        os.umask(umask)
    *_, lacking = InstalledBuilds(working_sandbox(), Toolchains()).working().values()
    process = lacking.process(["sh", "-c", '"$LLVM_SYMBOLIZER_PATH"'], RunMode.EXACT)
    assert working_sandbox().run(process).stdout == b"LLVM version 20.1.8\n"


def test_only_adding_loads_the_installers_libraries(folder):
    command = [sys.executable, "-X", "importtime", "-m", "bot", "toolchains", "list"]
    assert "rattler" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
