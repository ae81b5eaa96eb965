"""The languages that compilers read, and how to tell one from its text or its file's name."""

import re
from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    extensions: tuple[str, ...]  # The usual one first.
    labels: tuple[str, ...] = ()  # What people write on a fence, besides the extensions.
    line: str | None = None  # How a line starts that only this language could have.
    whole: str | None = None  # What a whole input has, and an excerpt lacks.

    def suits(self, name: str) -> bool:
        """Whether a file of this name can hold this language. FIRRTL and Flang's MLIR both use `.fir`."""
        return not self.extensions or extension_of(name) in self.extensions


MLIR = Language(
    "mlir",
    ("mlir", "fir", "cir", "ttir", "ttgir", "mlirbc"),
    line=r"\w{1,20}\.(?:func|module|circuit) (?:\w{1,20} ){0,2}[@\"]|func (?:private )?@|module (?:@|attributes|\{)"
    r"|\"\w{1,20}\.[\w.]{1,60}\"\(|#\w{1,40} = (?:affine_|#|loc\()|%[\w:]{1,60} = \"?[a-z_]{2,20}\.[a-z_]",
    whole=r"@|module|sym_name",
)
MIR = Language("mir", ("mir",), line=r"--- \||name: {1,20}\w{1,200}\n|body: {1,20}\|")
LLVM_IR = Language(
    "llvm",
    ("ll", "bc"),
    ("llvm", "llvmir", "llvm-ir"),
    r"(?:define|declare) [^\n@]{1,400}+@|target (?:triple|datalayout) =|; ModuleID|source_filename ="
    r"|@[\w.\"]{1,200}+ = |%[\w.\":]{1,200}+ = type ",
)
FIRRTL = Language("firrtl", ("fir",), ("firrtl",), r"FIRRTL version \d|circuit \w{1,200}+ ?:")
VERILOG = Language("verilog", ("sv", "v"), ("verilog", "systemverilog"), r"module \w{1,200}+ ?#?\(|endmodule\b")
HLO = Language("hlo", ("hlo",), line=r"HloModule |ENTRY %?[\w.]{1,200}+ [({]")
PYTHON = Language(
    "python",
    ("py",),
    ("python", "python3"),
    r"import [\w.]{1,200}+(?: as \w{1,60}+|(?:, ?\w{1,60}+){1,20})? *+\n|from [\w.]{1,200}+ import |def \w{1,200}+\("
    r"|(?:\w{1,60}+ = )?(?:tf|torch|jax|np)\.[\w.]{1,200}+\([^\n;]{0,400}+\n",
    whole=r"\bimport ",
)
RUST = Language(
    "rust",
    ("rs",),
    ("rust",),
    r"(?:pub )?(?:unsafe )?(?:fn \w|trait \w|impl[ <]|mod \w|extern crate )|use \w{1,60}+::|#!?\[\w|macro_rules!",
    whole=r"fn main|crate_type|#\[test\]",
)
FORTRAN = Language(
    "fortran",
    ("f90", "f", "f95", "f03", "f08", "for"),
    ("fortran",),
    r"(?i:subroutine \w|program \w{1,60}+ *+\n|end (?:program|module|function|subroutine)|implicit none|!\$(?:omp|acc)"
    r"|(?:integer|real|character|logical)\b[^\n:]{0,80}+:: ?\w)",
)
TABLEGEN = Language("tablegen", ("td",), ("tablegen", "tblgen"), r"include \"[\w/]{1,200}+\.td\"|defm? \w{0,200}+ ?:")
ASSEMBLY = Language(
    "assembly",
    ("s", "asm"),
    ("nasm",),
    r"\.(?:text|data|globl|global|section|byte|long|quad|macro|intel_syntax|cfi_startproc)\b",
)
C_FAMILY = Language(
    "c",
    ("c", "cpp", "cc", "cxx", "c++", "cppm", "i", "ii", "h", "hpp", "m", "mm", "cu", "hip", "cl", "hlsl"),
    ("objc", "objective-c", "cuda", "opencl"),
    r"# ?(?:include|define|pragma|import|embed)\b|template ?<|typedef |namespace\b|(?:static )?(?:int|void|auto) [*\w]",
)
# Statements and braces, and nothing that says which language they belong to.
BRACES = Language("braces", ())
BINARY = Language("binary", ("onnx", "onnxtext", "pb", "pbtxt", "tflite", "pt", "o", "obj", "a", "so", "rsp", "spv"))

_LANGUAGES = (FIRRTL, VERILOG, MLIR, MIR, LLVM_IR, HLO, PYTHON, RUST, FORTRAN, TABLEGEN, ASSEMBLY, C_FAMILY, BINARY)
BY_NAME = {language.name: language for language in (*_LANGUAGES, BRACES)}
_BY_EXTENSION = {extension: language for language in _LANGUAGES for extension in language.extensions}
_BY_LABEL = {label: language for language in _LANGUAGES for label in language.labels} | _BY_EXTENSION

EXTENSION = "(?i:{})(?![\\w+])".format("|".join(map(re.escape, _BY_EXTENSION)))
TELLING_LINE = re.compile(
    r"\n[ \t]{{0,16}}+(?:{})".format("|".join(f"(?P<{each.name}>{each.line})" for each in _LANGUAGES if each.line))
)
LOCAL_INCLUDE = re.compile(r'#\s?include "([\w+-][\w.+-]{0,99}+)"', re.ASCII)
_STATEMENT_END = re.compile(r"[;{}][ \t]*+(?://[^\n]*+)?\n")
_CPLUSPLUS = re.compile(r"template ?<|::|\b(?:class|namespace|using|constexpr|operator|decltype|virtual|concept)\b")
_VERSION_LINE = re.compile(r"\n(?:[A-Za-z][\w+-]{0,20}+:? ){1,3}+v?\d++\.\d")  # Some people label every fence alike.
_JSON = re.compile(r'[\s\[{]*+"[^"\n]*+" ?:')  # Whole, or some of its members.
_DECLARES_LIBRARY = re.compile(r"# ?include|\bimport |namespace std")
_SHIPPED_HEADER = re.compile(r"(?:std\w+|string|math|assert|limits|inttypes|\w*intrin|(?:arm|riscv)_\w+|altivec)\.h")
_SHIPPED_CRATE = r"(?:std|core|alloc|collections|test|libc|serialize|extra|debug|syntax|rustc\w*+)\b"
_OTHER_RUST_FILE = re.compile(
    rf"extern (?:crate|mod) (?!{_SHIPPED_CRATE})|\n(?:pub )?(?:use|mod) (?!{_SHIPPED_CRATE})[a-z_]\w*+;"
)
_SAMPLE_SIZE = 4000


def extension_of(name: str) -> str:
    """In lower case, and looking past the `.txt` that people add so that GitHub accepts a file."""
    _, dot, extension = name.removesuffix(".txt").rpartition(".")
    return extension.lower() if dot else ""


def language_of_file(name: str) -> Language | None:
    return _BY_EXTENSION.get(extension_of(name))


def language_of_text(text: str, label: str | None = None) -> Language | None:
    """The text outranks the fence's label: people label MLIR `llvm`, and issue forms label Python `shell`."""
    sample = f"\n{text[:_SAMPLE_SIZE]}\n"
    if telling := TELLING_LINE.search(sample):
        return BY_NAME[telling.lastgroup or ""]
    if _JSON.match(sample):
        return None
    labelled = None if _VERSION_LINE.match(sample) else _BY_LABEL.get(label or "")
    has_statements = _STATEMENT_END.search(sample) is not None
    if labelled is C_FAMILY and not has_statements:
        return labelled if "(" in sample or "{" in sample else None
    return labelled or (BRACES if has_statements else None)


def looks_like_cplusplus(text: str) -> bool:
    return _CPLUSPLUS.search(text, 0, _SAMPLE_SIZE) is not None


def lacks_headers(text: str) -> bool:
    """Whether C++ code uses the standard library without declaring it, as an excerpt of a longer file does."""
    return "std::" in text and not _DECLARES_LIBRARY.search(text)


def needs_other_file(text: str, known: Collection[str]) -> bool:
    """Whether code uses a crate, module or header that is neither known nor comes with the compiler."""
    sample = f"\n{text[:_SAMPLE_SIZE]}"
    headers = (name for name in LOCAL_INCLUDE.findall(sample) if not _SHIPPED_HEADER.fullmatch(name))
    return bool(_OTHER_RUST_FILE.search(sample)) or any(name not in known for name in headers)
