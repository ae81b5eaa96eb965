import pytest

from bot.core.failures.frames.paths import source_path


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/home/ada/llvm-project/mlir/lib/IR/A.cpp", "mlir/lib/IR/A.cpp"),
        ("/root/llvm-project/llvm/tools/clang/lib/Sema/A.cpp", "clang/lib/Sema/A.cpp"),
        ("C:\\Users\\ada\\llvm\\include\\llvm/ADT/A.h", "llvm/include/llvm/ADT/A.h"),
        ("/ci/onnx-mlir/src/Dialect/ONNX/A.cpp", "src/Dialect/ONNX/A.cpp"),
        ("/w/demo/build/../lib/Dialect/Demo/A.cpp", "lib/Dialect/Demo/A.cpp"),
        ("/home/ada/.venv/lib/python3.11/site-packages/triton/a.py", "triton/a.py"),
        ("./tensorflow/core/kernels/a.cc", "tensorflow/core/kernels/a.cc"),
        ("../../runtime/a.c", "runtime/a.c"),
        ("/home/ada/secret-project/a.cpp", "a.cpp"),
        ("../home/ada/a.cpp", "a.cpp"),
    ],
)
def test_keeps_a_path_from_its_projects_root_down(path, expected):
    assert source_path(path) == expected
