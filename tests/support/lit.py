"""Running a test under the real lit, with the substitutions that LLVM's own suites get from it."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.needs import require

UTILITIES = Path("/usr/lib/llvm-19/bin")  # FileCheck, not and split-file.
CONFIG = """\
import lit.formats
import lit.llvm

config.name = "regression"
config.suffixes = [{suffix!r}]
config.test_format = lit.formats.ShTest({in_bash}, force_execute_external={in_bash})
config.llvm_tools_dir = {utilities!r}
config.target_triple = config.host_triple = "x86_64-unknown-linux-gnu"
config.available_features.update({features!r})
config.environment["PATH"] = {path!r}
config.environment.update(LLVM_DISABLE_SYMBOLIZATION="1", CLANG_NO_DEFAULT_CONFIG="1")
lit.llvm.initialize(lit_config, config)
lit.llvm.llvm_config.use_default_substitutions()
if {uses_clang}:
    lit.llvm.llvm_config.use_clang(additional_tool_dirs=[{tools!r}])
config.substitutions += [("%flang_fc1", "flang -fc1"), ("%flang", "flang")]
config.environment["PATH"] = {path!r}
lit.llvm.llvm_config.add_tool_substitutions(["opt", "llc"], [{tools!r}, {utilities!r}])
"""


def run_lit(test, tools, *, features=("x86-registered-target",), in_bash=False, wrapper=()):
    """The verdict, such as `PASS`, and all that lit printed. `tools` is the folder of the compilers."""
    require((UTILITIES / "FileCheck").exists(), "llvm-19-tools")
    settings = {"tools": str(tools), "utilities": str(UTILITIES), "path": f"{tools}:{UTILITIES}:/usr/bin:/bin"}
    settings |= {"suffix": test.suffix, "features": list(features), "uses_clang": "%clang" in test.read_text()}
    (test.parent / "lit.cfg.py").write_text(CONFIG.format(in_bash=in_bash, **settings))
    command = [*wrapper, sys.executable, "-c", "from lit.main import main; main()", "-a", "-j1", test]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, timeout=120)
    verdict = re.search(r"^([A-Z]+): regression ::", done.stdout, re.MULTILINE)
    assert verdict, done.stdout + done.stderr
    return verdict[1], done.stdout
