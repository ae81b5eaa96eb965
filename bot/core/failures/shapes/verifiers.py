"""LLVM's IR verifier and machine verifier. The complaint names the bug; their frames and closing line do not."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting
from bot.core.text.patterns import Pattern

_COMPLAINT = Pattern(r"^[A-Za-z][\w'./-]*,? [^=]*[a-z]{2}[^=]*$")
_NOT_A_COMPLAINT = Pattern(r"^(?:ptr|label|i\d+|void|define|declare|call|ret|br|store|in function)\b")
_START_OF_OUTPUT = Pattern(
    r"^\$ |^\S+ .*--?[a-zA-Z][\w-]*[ =].*\.(?:ll|bc|c|cpp)\b|(?:warning|error|ERROR|note): |generated\.$| \w+:$|^PLEASE"
)
_COMPLAINT_BEFORE = Pattern(r"([A-Z][\w ]+!)\W*(?:LLVM ERROR|fatal error)")
_MOST_LINES_OF_IR = 40
_OPCODE = Pattern(r"instruction: .*?\b([A-Z][A-Za-z0-9_]{2,})\b")
_AFTER_PASS = "# After "
_MOST_FIELDS = 5
_LONGEST_DUMP = 200_000
_LONGEST_PASS_NAME = 120


def _read_broken_module(line: Line) -> Sighting | None:
    """Each complaint is followed by the IR that it is about. The first of a run of them is taken."""
    if quoted := _COMPLAINT_BEFORE.search(line.before):
        return Sighting(Kind.VERIFIER, Rank.VERIFIER, quoted[1])
    complaint = None
    has_ir = False
    for above in line.above(_MOST_LINES_OF_IR):
        if _START_OF_OUTPUT.occurs_in(above):
            break
        if not _COMPLAINT.occurs_in(above) or _NOT_A_COMPLAINT.occurs_in(above):
            has_ir = True
        elif not complaint or (has_ir and above.rstrip().endswith("!")):
            complaint, has_ir = above.strip(), False
        else:
            break
    return Sighting(Kind.VERIFIER, Rank.VERIFIER, complaint) if complaint else None


def _read_bad_machine_code(line: Line) -> Sighting | None:
    complaint = line.onward.partition(":")[2].partition("*")[0].strip(' `"')
    if not complaint:
        return None
    opcode = _OPCODE.search("\n".join(line.below(_MOST_FIELDS)))
    message, diagnostic = f"Bad machine code: {complaint}", opcode and f"instruction: {opcode[1]}"
    return Sighting(Kind.VERIFIER, Rank.VERIFIER, message, diagnostic=diagnostic, passes=_pass_before(line))


def _pass_before(line: Line) -> tuple[str, ...]:
    """The pass is named above a dump of the function, which can be long."""
    text = line.document.text
    start = text.rfind(_AFTER_PASS, max(line.start - _LONGEST_DUMP, 0), line.start)
    name = text[start + len(_AFTER_PASS) : start + _LONGEST_PASS_NAME].partition("\n")[0].strip()
    return (name,) if start >= 0 else ()


SHAPES = (
    Shape(("Broken module found", "Broken function found", "input module is broken"), _read_broken_module),
    Shape(("Bad machine code:",), _read_bad_machine_code),
)
