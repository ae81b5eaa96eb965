from contextlib import closing

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.sandbox import toolchains as finding
from tests.install.registries import PLACEHOLDER, PLATFORM, Registries, saying


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty TOOLCHAINS_DIR, on a machine without Debian's releases."""
    monkeypatch.setenv("TOOLCHAINS_DIR", str(tmp_path / "tool chains"))
    monkeypatch.setattr(finding, "SYSTEM_LIBRARIES", tmp_path / "none")
    return tmp_path / "tool chains"


@pytest.fixture
def toolchains(folder):
    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, ["toolchains", *map(str, arguments)], catch_exceptions=False)
        assert bool(result.exit_code) is fails, result.output
        return result.output

    return run


@pytest.fixture
def registries(tmp_path, monkeypatch):
    """Of release 19 only an earlier version has MLIR; 20's cannot be installed; 21 is clang alone."""
    with closing(Registries(tmp_path / "served")) as served:
        for name, value in served.environment().items():
            monkeypatch.setenv(name, value)
        for version in ("14.0.0", "16.0.0"):
            served.conda(f"libstdcxx-devel_{PLATFORM}", version, {"include/vector": version})
        for version in ("19.1.0", "19.1.7", "20.1.8", "21.1.8"):
            files = {"bin/clang": saying(f"clang version {version}"), "bin/clang.cfg": f"--sysroot {PLACEHOLDER}/root"}
            served.conda("clang", version, files | {"lib/libclang.a": ""}, [f"libstdcxx-devel_{PLATFORM}"])
        for version in ("19.1.0", "19.1.7", "20.1.8"):
            names = ("llc", "llvm-symbolizer", "llvm-unheard-of")
            served.conda("llvm-tools", version, {f"bin/{name}": saying(f"LLVM version {version}") for name in names})
        served.conda("llvmdev", "19.1.0", {"include/llvm.h": ""})
        served.conda("mlir", "19.1.0", {"bin/mlir-opt": saying("")}, ["llvmdev"])
        served.conda("mlir", "20.1.8", {"bin/mlir-opt": saying("")}, ["libmlir20"])
        served.conda("flang", "19.1.0", {"bin/flang-new": saying("flang")})
        for version in ("3.9.0", "3.14.0"):
            said = saying(f"IREE compiler version {version}rc1\nLLVM version 24.0.0git")
            files = {f"iree/compiler/_mlir_libs/{name}": said for name in ("iree-compile", "iree-opt")}
            served.wheel("iree-base-compiler", version, files, ["numpy"])
        catalyst = {"pennylane_catalyst-0.15.0.data/scripts/catalyst": saying("LLVM version 22.0.0git with assertions")}
        served.wheel("pennylane-catalyst", "0.15.0", catalyst)
        yield served
