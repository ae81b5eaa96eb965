"""Reading MLIR's naming conventions, which hold in projects that no profile knows."""

import re

from bot.core.profiles.area import Area
from bot.core.profiles.profile import Profile, fold

# Ops that are in an input whatever it is about.
SCAFFOLDING = frozenset(
    {
        "builtin.module",
        "func.func",
        "func.return",
        "func.call",
        "llvm.func",
        "llvm.return",
        "arith.constant",
        "tensor.empty",
    }
)

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{1,23}")
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
_NAMESPACE = re.compile(r"\bmlir::(\w{2,24})::")
_VERBS = frozenset({"convert", "lower", "test", "finalize", "lift", "legalize"})
_MAX_DIALECT_WORDS = 3  # `SparseTensor`, `ml-program`, `XeGPU`.
_MAX_PASS_LENGTH = 100
_NOT_DIALECTS = frozenset(
    {"detail", "impl", "utils", "util", "common", "test", "internal", "transforms", "ir", "std", "mlir"}
)
# A folder is named after its dialect more faithfully than a namespace, which may be the whole project's.
_FOLDER_WEIGHT = 1.0
_NAME_WEIGHT = 0.6


def dialect_of_path(parts: list[str], profile: Profile) -> Area | None:
    """From `Dialect/<Name>/...`."""
    for folder, name in zip(parts[-3::-1], parts[-2::-1], strict=False):
        if folder in ("Dialect", "Dialects"):
            return _dialect(name, profile, _FOLDER_WEIGHT)
    return None


def dialect_of_function(function: str, profile: Profile) -> Area | None:
    """From `mlir::<name>::`, which for a pattern or an interface's model is in the template arguments."""
    names = (name for name in _NAMESPACE.findall(function) if _may_name_dialect(name, profile))
    return next(filter(None, (_dialect(name, profile, _NAME_WEIGHT) for name in names)), None)


def dialect_of_op(op: str, profile: Profile) -> Area | None:
    prefix, dot, _ = op.partition(".")
    return (profile.ops.get(fold(prefix)) or _dialect(prefix, profile, _NAME_WEIGHT)) if dot else None


def dialects_of_pass(name: str, profile: Profile) -> tuple[Area | None, Area | None]:
    """The dialects that a pass, or its class or folder, converts from and to: `convert-a-to-b`, `AToB`, `a-foo`."""
    words = [word.lower() for word in _WORD.findall(name[:_MAX_PASS_LENGTH])]
    source = words[1:] if words and words[0] in _VERBS else words
    target = words[words.index("to") + 1 :] if "to" in words else []
    return _leading_dialect(source, profile), _leading_dialect(target, profile)


def _may_name_dialect(namespace: str, profile: Profile) -> bool:
    return fold(namespace) in profile.dialects or (namespace.islower() and not namespace.endswith("_impl"))


def _leading_dialect(words: list[str], profile: Profile) -> Area | None:
    for length in range(min(len(words), _MAX_DIALECT_WORDS), 0, -1):
        if area := profile.dialects.get("".join(words[:length])):
            return area
    return None


def _dialect(name: str, profile: Profile, weight: float) -> Area | None:
    if known := profile.dialects.get(fold(name)):
        return known
    return Area(name, weight=weight) if _NAME.fullmatch(name) and fold(name) not in _NOT_DIALECTS else None
