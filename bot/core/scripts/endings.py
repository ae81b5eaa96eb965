"""How a script ended, from what Python printed: where it crashed, or what it raised."""

import re
from dataclasses import dataclass

from bot.core.scripts import FRAMEWORKS
from bot.core.text.patterns import Pattern

RAW_OP = "tf.raw_ops."

_CRASH = "Fatal Python error: "
_THREAD = re.compile(r"^(Current thread|Thread) 0x.*+\n((?:  .*+\n)*+)", re.MULTILINE)
_TRACEBACK = "Traceback (most recent call last):\n"
_FRAME = re.compile(r'^  File "([^"\n]++)", line (\d{1,7}+),? in (\S++)$', re.MULTILINE)
_QUOTED_LINE = re.compile(r'^ ++File "[^\n]*+\n ++[^\n]*+', re.MULTILINE)
_RAISED = re.compile(r"^(?:\w++\.)*+(\w++)(?::|$)", re.MULTILINE)
_OP_WRAPPERS = re.compile(r"/gen_\w+_ops\.py$")
_CAPITALS = re.compile(r"i?r?fft(?:\dd|nd)?|lrn|lstm|gru|rnn|ctc|rgb|hsv|csr|csv|tf|tpu|fifo|lmdb|amd|json")
_DIMENSIONS = re.compile(r"(?<=\d)d")
_OWN_CODE = re.compile(f"/site-packages/(?:{'|'.join(FRAMEWORKS)})/")
_INSTALLED = "/lib/python"
# These blame the machine, the paste or a changed interface, so the code that crashed may never have been reached.
_UNMET = frozenset(
    {
        *("ImportError", "ModuleNotFoundError", "NameError", "SyntaxError", "IndentationError", "AttributeError"),
        *("OSError", "FileNotFoundError", "PermissionError", "URLError", "ConnectionError", "gaierror", "EOFError"),
        *("NotFoundError", "UnavailableError", "PermissionDeniedError", "MemoryError", "ResourceExhaustedError"),
    }
)
_CHANGED_INTERFACE = (
    r"unexpected keyword argument|unrecognized keyword|required (?:positional|keyword-only) argument"
    r"|only takes keyword args|keras 3|module '[\w.]+' has no attribute|no module named|cannot import name"
)
_UNMET_WORDS = Pattern(
    rf"(?i)\b(?:gpu|tpu|cuda)|url fetch|no such file|file not found|does not exist|{_CHANGED_INTERFACE}"
)
CHANGED_INTERFACE = Pattern(f"(?i){_CHANGED_INTERFACE}")
_LONGEST_MESSAGE = 300


@dataclass(frozen=True, slots=True)
class Ending:
    lines: tuple[int, ...] = ()  # The script's own that were running, outermost first.
    function: str | None = None  # The framework's that it crashed in: by choice, an op's generated wrapper.
    op: str | None = None  # As that wrapper spells it, such as `matrix_solve`.
    exception: str | None = None
    is_unmet: bool = False  # It needs a device, a download, a file, a module or an interface that is not there.
    is_refusal: bool = False  # The framework refuses a value. Keras also does that where its interface has changed.

    @property
    def raw_op(self) -> str | None:
        if self.op is None:
            return None
        words = (word.upper() if _CAPITALS.fullmatch(word) else word.capitalize() for word in self.op.split("_"))
        return RAW_OP + _DIMENSIONS.sub("D", "".join(words))


def read_ending(output: str) -> Ending:
    if _CRASH in output:
        # Where one of the framework's own threads crashed, the main one, which is listed last, was waiting for it.
        threads = dict(_THREAD.findall(output.rpartition(_CRASH)[2]))
        frames = _FRAME.findall(threads.get("Current thread") or threads.get("Thread", ""))
        wrappers = (name for file, _, name in frames if _OP_WRAPPERS.search(file) and not name.startswith("_"))
        op = next((name.removesuffix("_eager_fallback") for name in wrappers), None)
        innermost = next((name for file, _, name in frames if _INSTALLED in file), None)
        return Ending(_script_lines(frames[::-1]), op or innermost, op)
    traceback = output.rpartition(_TRACEBACK)[2] if _TRACEBACK in output else ""
    if not (raised := _RAISED.search(traceback)):
        return Ending()
    message = traceback[raised.end() : raised.end() + _LONGEST_MESSAGE]
    is_unmet = raised[1] in _UNMET or _UNMET_WORDS.occurs_in(message)
    frames = _FRAME.findall(traceback)
    is_frameworks = raised[1] == "ValueError" and any(_OWN_CODE.search(file) for file, _, _ in frames[-1:])
    is_refusal = raised[1] == "InvalidArgumentError" or (is_frameworks and "/keras/" not in traceback)
    return Ending(_script_lines(frames), exception=raised[1], is_unmet=is_unmet, is_refusal=is_refusal)


def raised_text(output: str) -> str:
    """The last exception with its message, and without the lines of the script that its traceback repeats."""
    traceback = output.rpartition(_TRACEBACK)[2] if _TRACEBACK in output else ""
    raised = _RAISED.search(traceback)
    return _QUOTED_LINE.sub("", traceback[raised.start() :]) if raised else ""


def has_died(output: str) -> bool:
    """Of a signal. It may have been the script's child."""
    return _CRASH in output


def _script_lines(outermost_first: list[tuple[str, str, str]]) -> tuple[int, ...]:
    script = next((file for file, _, name in outermost_first if name == "<module>" and _INSTALLED not in file), None)
    return tuple(int(line) for file, line, _ in outermost_first if file == script)
