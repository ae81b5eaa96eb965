"""Reports for tests of the whole bot."""

LLVM_LABELS = ["crash", "mlir", "mlir:vector", "mlir:tosa", "mlir:linalg", "mlir:memref", "bug", "good first issue"]
FEATURE_REQUEST = "It would help to have a flag that prints how long each pattern takes. Would a patch be welcome?"


def crash(dialect="Vector", function="foldLaneSelect", assertion="lane < width", root="/opt/build", line=212):
    """An mlir-opt assertion with its trace, command and input."""
    namespace = dialect.lower()
    source = f"{root}/mlir/lib/Dialect/{dialect}/IR/{dialect}Ops.cpp"
    return f"""This input crashes the canonicalizer.

```mlir
func.func @{function}(%a: !{namespace}.value) {{
  {namespace}.{function.removeprefix("fold").lower()} %a
}}
```

```
mlir-opt: {source}:{line}: mlir::OpFoldResult {function}(mlir::Operation*): Assertion `{assertion}' failed.
Stack dump:
0.\tProgram arguments: {root}/bin/mlir-opt --canonicalize case.mlir
 #0 0x000055d0c0001a10 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) ({root}/bin/mlir-opt+0x1a10)
 #1 0x00007f31aa042520 (/lib/x86_64-linux-gnu/libc.so.6+0x42520)
 #2 0x00007f31aa0287f3 abort (/lib/x86_64-linux-gnu/libc.so.6+0x287f3)
 #3 0x000055d0c0b02c44 {function}(mlir::Operation*) {source}:{line}:3
 #4 0x000055d0c0b03e90 mlir::{namespace}::{function[0].upper()}{function[1:]}Op::fold() {source}:{line + 90}:9
 #5 0x000055d0c1f00123 mlir::Operation::fold() {root}/mlir/lib/IR/Operation.cpp:633:14
```
"""


TOSA_CRASH = crash("Tosa", "foldPadAmounts", "pads.size() == 2 * rank")
