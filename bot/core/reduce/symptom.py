"""What one build prints when it fails, for telling quickly and strictly whether a candidate fails the same way."""

import re
from collections import Counter
from dataclasses import dataclass

from bot.core.failures import read_output
from bot.core.failures.compare import SAME, TOP_FRAMES, compare, gist
from bot.core.failures.failure import Failure, Kind
from bot.core.failures.signature import normalize_message
from bot.core.runs import bounded
from bot.core.scripts.endings import read_ending

OVERFLOW_FRAMES = 200  # LLVM prints at most 256.
RECURRING = 5
# Without the symbolizer, which would take most of a run's time, LLVM prints `4  module 0xADDRESS [name + 12]`.
RAW_FRAME = re.compile(r"^\d++ ++(\S++) ++0x[0-9a-f]{13}([0-9a-f]{3})(?: ([^\n]++))?$", re.MULTILINE)
SYSTEM_MODULES = ("libc.", "libc-", "libpthread", "libstdc++", "libgcc", "linux-vdso")
PHRASE = re.compile(r"[A-Za-z_][A-Za-z_ ]++")


@dataclass(frozen=True, slots=True)
class Symptom:
    sites: tuple[str, ...]
    failure: Failure | None  # None for a bare signal.
    phrase: str  # Words of the message that no candidate changes.

    @classmethod
    def of(cls, failure: Failure, output: str) -> "Symptom":
        if failure.kind is Kind.SIGNAL:
            return cls(_sites(output), None, "")
        message = gist(failure)
        phrases = [phrase for phrase in PHRASE.findall(failure.message or "") if normalize_message(phrase) in message]
        longest = max((phrase for phrase in phrases if phrase in output), key=len, default="")
        return cls(_sites(output), failure, longest)

    def shows_in(self, output: str) -> bool:
        if self.phrase not in output or _sites(output) != self.sites:
            return False
        if (ours := self.failure) is None:
            return True
        # Within one build no message is reworded, and the sites have settled the place.
        alike = (other for other in read_output(bounded(output)) if gist(other) == gist(ours))
        return any(compare(ours, other).message is SAME and other.op == ours.op for other in alike)

    @property
    def signs(self) -> list[str]:
        """Texts that the output must hold, for a test that can only search for them."""
        return [sign for sign in (self.phrase, *self.sites) if sign]


def _sites(output: str) -> tuple[str, ...]:
    """The top frames: each one's function, or else the end of its address, which randomisation leaves alone."""
    if function := read_ending(output).function:
        return (function,)
    frames = RAW_FRAME.findall(output)
    # The signal handler's frames come first, and end with one in libc.
    start = next((index for index, (module, _, _) in enumerate(frames) if module.startswith(SYSTEM_MODULES)), 0)
    sites = [
        name.rpartition(" + ")[0] or address
        for module, address, name in frames[start:]
        if not module.startswith(SYSTEM_MODULES)
    ]
    if len(sites) >= OVERFLOW_FRAMES:  # The stack runs out anywhere, but the cycle is the same.
        sites = sorted(site for site, count in Counter(sites).items() if count >= RECURRING)
    return tuple(sites[:TOP_FRAMES])
