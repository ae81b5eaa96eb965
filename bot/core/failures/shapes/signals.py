"""Signals, as shells, drivers, debuggers and crash reporters name them, and the banners of LLVM's crash handler."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting
from bot.core.text.patterns import Pattern, any_of

_SEGMENTATION_FAULT = "Segmentation fault"
_ABORTED = "Aborted"
_ILLEGAL_INSTRUCTION = "Illegal instruction"
_BUS_ERROR = "Bus error"
_ARITHMETIC = "Floating point exception"
_TRAP = "Trace/breakpoint trap"
_STACK_OVERFLOW = "Stack overflow"

# One name for each signal, whatever the system calls it.
_NAMES = {
    _SEGMENTATION_FAULT: (
        "egmentation fault",
        "Segmentation Fault",
        "SIGSEGV",
        "EXC_BAD_ACCESS",
        "0xC0000005",
        "access violation",
        "Speicherzugriffsfehler",
        "Erreur de segmentation",
        "段错误",
    ),
    _ABORTED: (
        "Aborted",
        "Abort trap",
        "SIGABRT",
        "IOT instruction",
        "zsh: abort",
        "0x80000003",
        "0xC0000409",
        "已放弃",
    ),
    _ILLEGAL_INSTRUCTION: ("llegal instruction", "SIGILL", "illegal hardware instruction", "0xC000001D"),
    _BUS_ERROR: ("Bus error", "SIGBUS"),
    _ARITHMETIC: ("Floating point exception", "SIGFPE", "0xC0000094"),
    _TRAP: ("Trace/breakpoint trap", "SIGTRAP"),
    _STACK_OVERFLOW: ("0xC00000FD",),
}
_BY_NUMBER = {4: _ILLEGAL_INSTRUCTION, 5: _TRAP, 6: _ABORTED, 7: _BUS_ERROR, 8: _ARITHMETIC, 11: _SEGMENTATION_FAULT}
_SHELL_BIAS = 128
_EXIT_CODE = Pattern(r"(?:exit code|returned:|due to signal|terminated by signal) -?(\d{1,3})\b")
_DRIVER = Pattern(r"([\w.+-]+): error: ")
_IN_COMPILED_CODE = Pattern(
    r"(?i)\b(?:generated|compiled|built|run-?time|run time|miscompil|wrong|binary|executable|program)"
)
# The line is a program's report of the signal, and not a sentence about one.
_REPORTS = (
    r"^\W*(?:[Ss]egmentation [Ff]ault|Abort(?:ed| trap)|Illegal instruction|Bus error)(?:: \d+)?\W*$",
    r"^\W*(?:Floating point exception|Trace/breakpoint trap)(?:: \d+)?\W*$",
    r"terminated by signal:? (?:SIG|\d)",  # fish, and GNU time
    r"\(core dumped\)|^zsh: |^fish: |\[\d+\]\+? +\d+ |: line \d+: +\d+ ",  # Shells
    r"\((?:Speicherabzug geschrieben|核心已转储)\)|^Process finished with exit code ",  # Translated; PyCharm
    r"(?:received|terminated with) signal:? SIG|stop reason = |Exception (?:Type|Code): ",  # Debuggers
    r"Fatal Python error: |Windows fatal exception: |died with <Signals|\(signal: \d+, SIG",  # Python, Cargo
    r'"signal" ?: ?"SIG',  # A macOS crash report in JSON
    r"\*\*\* SIG\w+ .*received",  # Abseil
)
_REPORTED = Pattern(any_of(_REPORTS))
_DRIVER_WORDS = (
    "command failed with exit code",
    "command failed due to signal",
    "unable to execute command: ",
    "Compiler returned: 13",
)
_BANNERS = (
    "PLEASE submit a bug report",
    "Stack dump:",
    "Stack dump without",
    "Please report issues to http",
    "TensorFlow crashed, ",
)


def _signal_in(text: str) -> str | None:
    if code := _EXIT_CODE.search(text):
        return _BY_NUMBER.get(int(code[1]) % _SHELL_BIAS)
    return next((name for name, spellings in _NAMES.items() if any(spelling in text for spelling in spellings)), None)


def _read_signal(line: Line) -> Sighting | None:
    if not _REPORTED.occurs_in(line.text):
        return None
    is_llvms = "Exception Code: " in line.text
    return Sighting(Kind.SIGNAL, Rank.SIGNAL, _signal_in(line.text), is_envelope=True, is_anyones=not is_llvms)


def _read_title(line: Line) -> Sighting | None:
    """A segmentation fault prints next to nothing, so reporters often only say that there was one."""
    if not line.is_title or _IN_COMPILED_CODE.occurs_in(line.text):
        return None
    return Sighting(Kind.SIGNAL, Rank.SIGNAL, _SEGMENTATION_FAULT, is_envelope=True, is_anyones=True)


def _read_driver(line: Line) -> Sighting | None:
    signal = _signal_in(line.onward)
    # The front end's ordinary errors end in exit code 1, for which the driver prints nothing.
    if not signal and "due to signal" not in line.onward and "frontend command" not in line.text:
        return None
    driver = _DRIVER.search(line.before)
    return Sighting(Kind.SIGNAL, Rank.SIGNAL, signal, tool=driver and driver[1], is_envelope=True)


def _read_banner(line: Line) -> Sighting | None:
    is_prose = line.before.strip(' `"') or ("report issues" in line.onward and "backtrace" not in line.onward)
    return None if is_prose else Sighting(Kind.SIGNAL, Rank.TRACE, None, is_envelope=True)


SHAPES = (
    Shape(tuple(spelling for spellings in _NAMES.values() for spelling in spellings), _read_signal),
    Shape(("egfault", "eg fault", "egmentation fault", "egmentation Fault"), _read_title),
    Shape(("Command terminated by signal ",), _read_signal),
    Shape(_DRIVER_WORDS, _read_driver),
    Shape(_BANNERS, _read_banner),
    Shape(("PLEASE ATTACH THE FOLLOWING",), lambda _: Sighting(Kind.SIGNAL, Rank.SIGNAL, None, is_envelope=True)),
)
