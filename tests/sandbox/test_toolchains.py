import pytest

from bot.core.errors import UserError
from bot.sandbox import Process, find_toolchains


def make_build(root, folder="bin"):
    for name in (f"{folder}/onnx-mlir", f"{folder}/deploy", f"{folder}/.env", "lib/libonnx.so", "key.pem"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("#!/bin/sh\n")
        (root / name).chmod(0o755)


@pytest.mark.parametrize("given", [".", "bin"])
def test_an_own_build_shows_only_its_tools_and_libraries(sandbox, public_folder, given):
    make_build(public_folder)
    toolchain = find_toolchains([public_folder / given])[0]
    assert toolchain.tools == {"onnx-mlir"}
    seen = sandbox.run(Process(["find", str(public_folder), "-type", "f", "-printf", "%P\n"], mounts=toolchain.mounts))
    assert sorted(seen.stdout.split()) == [b"bin/onnx-mlir", b"lib/libonnx.so"]


def test_a_flat_folder_shows_nothing_beside_it(tmp_path):
    make_build(tmp_path, "out")
    assert find_toolchains([tmp_path / "out"])[0].mounts == (tmp_path / "out/onnx-mlir",)


@pytest.mark.parametrize(
    ("given", "cause"), [("absent", "not a folder"), ("lib", "none of the known"), (".", "own files")]
)
def test_a_bad_folder_is_refused(tmp_path, monkeypatch, given, cause):
    make_build(tmp_path)
    monkeypatch.chdir(tmp_path / "lib")
    with pytest.raises(UserError, match=cause):
        find_toolchains([tmp_path / given])
