"""What is known about command-line flags, as data. A pattern matches a flag's whole name: the part before any `=`."""

import re
from functools import cache


def _names(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Followed by their value as a separate word.
TAKES_VALUE = _names(
    r"-[eoxIDULFTJ]|-M[FTQJ]|-Fc|-Fo|-X(?:clang|linker|assembler|flang|analyzer|preprocessor|arch_\w+)|-mllvm|-mmlir",
    r"-(?:[\w+]+-)*(?:isystem|iframework)|-i(?:quote|dirafter|sysroot|macros|nclude(?:-pch)?)|-arch|-framework",
    r"--?(?:target|m?triple|march|mcpu|mattr|filetype|passes|p|pass-pipeline|sysroot|output|check-prefix(?:es)?)",
    r"--?(?:run-pass|(?:start|stop)-(?:before|after)|serialize-diagnostics?(?:-file)?|gcc-toolchain)",
    r"-(?:aux-)?(?:triple|target-(?:cpu|feature|abi|linker-version))|-tune-cpu|-m(?:relocation|thread)-model|-mfloat-abi",
    r"-(?:main-file-name|resource-dir|dumpdir|pic-level|stack-protector(?:-buffer-size)?|dependency-file|module-dir)",
    r"-(?:ferror-limit|fmessage-length|fdebug-compilation-dir|coverage-(?:notes-|data-)?file|dwarf-debug-flags)",
    r"-(?:mlink-builtin-bitcode|fintrinsic-modules-path|split-dwarf-(?:file|output))",
    r"--?(?:shapeInformation|dimParams|maccel|onnx-op-stats)",
    r"-[ZC]|--(?:crate-type|crate-name|edition|emit|cfg|extern|out-dir|pretty)",
)

# Hand their value on to another part of the compiler, as a flag.
FORWARDING = frozenset({"Xclang", "Xanalyzer", "Xflang", "mllvm", "mmlir", "extra-arg", "extra-arg-before"})

OUTPUT = _names(r"--?o|--output|-Fc|[-/]F[oda].*|--out-dir|(?i:[-/](?:out|pdb|implib):.*)")

# Where things are on the reporter's machine, and how messages look there.
LOCAL = _names(
    r"-[ILFBJ](?:[./\\~$].*|[A-Za-z]:.*|[\w.-]*[/\\].*)?|-Iinclude|-Isrc|-(?:[\w+]+-)*(?:isystem|iframework).*|-i(?:quote|dirafter|sysroot).*",
    r"/I.*|(?i:[-/](?:nologo|libpath:.*))|--?(?:sysroot|gcc-toolchain|gcc-install-dir|resource-dir|dumpdir|module-dir|serialize-diagnostics?(?:-file)?)",
    r"-M[DPFTQJ]|-MMD|-dependency-file|-sys-header-deps|-pipe|-Wl,-rpath.*|-Wp,-MM?D.*",
    r"-f(?:no-)?(?:color-diagnostics|diagnostics-(?:color|show-option|absolute-paths)|ansi-escape-codes|message-length)",
    r"-f(?:no-)?crash-diagnostics(?:-dir)?|-f\w+-(?:prefix-map|compilation-dir)|-fmodules-cache-path",
    r"--?(?!fprofile)[\w-]*(?:-path|-dir|-reproducer|-dump-[\w-]*-to|_dump_to)",
)

# Compiler Explorer adds these to whatever the user typed.
EXPLORER = _names(r"--?x86-asm-syntax|-f(?:no-)?verbose-asm|-Zi|-Qembed_debug|--color")
EXPLORER_DEBUG_INFO = _names(r"-g|-gdwarf-4|-debug-info-kind|-dwarf-version")

# They only add output, so they matter only to a crash in the code that prints.
PRINTING = _names(
    r"--?(?:mlir-)?print-(?:ir-[\w-]+|debuginfo|op-on-diagnostic|stacktrace-on-diagnostic|(?:before|after)(?:-all)?)",
    r"--?mlir-(?:timing|elide-[\w-]+)|-v",
)

# The driver puts these on every `-cc1` and `-fc1` line.
FRONTEND_DEFAULTS = _names(
    r"-(?:disable-free|clear-ast-before-backend|disable-llvm-verifier|discard-value-names|main-file-name|tune-cpu)",
    r"-m(?:relax-all|relocation-model|thread-model|frame-pointer|constructor-aliases|asm-verbose|disable-fp-elim)",
    r"-(?:pic-level|pic-is-pie|munwind-tables|dwarf-column-info|debugger-tuning|coverage-[\w-]+|object-file-name)",
    r"-f(?:math-errno|no-rounding-math|unwind-tables|use-init-array|error-limit|gnuc-version|skip-odr-check-in-gmf)",
    r"-f(?:addrsig|deprecated-macro|no-implicit-modules|dwarf2-cfi-asm|no-verbose-asm|no-split-dwarf-inlining)",
    r"-(?:target-(?:linker|sdk)-version|dwarf-debug-flags|split-dwarf-\w+|mincremental-linker-compatible)",
    r"-D__GCC_HAVE_DWARF2_CFI_ASM|--mrelax-relocations",
)
FRONTEND_DEFAULT_VALUES = frozenset({("-target-cpu", "x86-64"), ("-ffp-contract", "on"), ("-fobjc-runtime", "gcc")})

# How the driver spells a frontend flag; None where it needs none. The rest that it does not share go behind `-Xclang`.
DRIVER_SPELLINGS = {
    "-cc1": None,
    "-emit-obj": "-c",
    "-triple": "-target",
    "-vectorize-loops": None,
    "-vectorize-slp": None,
    "-fcxx-exceptions": None,
    "-debug-info-kind": "-g",
    "-dwarf-version": None,
}
SHARED_WITH_DRIVER = _names(
    r"-[OWDU].*|-[xSEw]|--?std|-mllvm|-pedantic.*|-pthread|-f(?:syntax-only|exceptions|openmp|sanitize|fast-math|no-rtti)"
)

# A build system's own settings, on a line too long to read.
WARNINGS = _names(r"-W(?![lap],).+")
MACRO = re.compile(r"-[DU](\w+)")

_WINDOWS_FLAG = re.compile(r"/(?:F[a-z](?:[A-Z]:|:).*|I[A-Z]:.*|[A-Za-z][^/.]*+)")


@cache
def any_of(*kinds: re.Pattern[str]) -> re.Pattern[str]:
    return _names(*(kind.pattern for kind in kinds))


def is_flag(word: str) -> bool:
    return (word.startswith("-") and word != "-") or _WINDOWS_FLAG.fullmatch(word) is not None
