"""`report_fatal_error`, which tools print as `LLVM ERROR: TEXT` and clang as `error in backend: TEXT`."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_NODE = r"(?:0x[0-9a-fA-F]+|t\d+): (?P<types>\S+) = (?P<opcode><<.*?>>|[\w:]+)"
_SELECTION = Pattern(rf"^Cannot select: {_NODE}")
_NODE_IDS = Pattern(r" (?:0x[0-9a-fA-F]{6,}|t\d+)\b(?::\d*)?,?| \S+:\d+:\d+.*")
# The type legalizer names the node that it gave up on in the line above, in builds with assertions.
_LEGALIZER_NOTE = Pattern(rf"(?P<action>[A-Z]\w+(?: Op)?) #\d+: {_NODE}")
# GlobalISel prints the whole instruction and the user's function.
_INSTRUCTION = Pattern(r"^(unable to \w+ instruction|cannot select): .*?\b(G_[A-Z_]+)")
_CLOSING_QUOTE = Pattern(r"[\"”'](?: .*|\W*)$")
# A long message goes on to give advice, which is reworded between releases.
_BEFORE_ADVICE = Pattern(r"^(.{50,}?)[:.] ")
# These only close a failure that was described above them.
_CLOSING_WORDS = Pattern(
    r"^(?:aborting|Broken (?:module|function) found(?:, compilation aborted!)?|Found \d+ machine code errors?)"
)
# The machine's trouble, which a crash runs into while it saves its files.
_FULL_DISK = Pattern(r"No space left on device|Dis[ck] quota exceeded")


def _read(line: Line) -> Sighting | None:
    message = line.onward.partition(":")[2]
    if line.before.endswith(('"', "'", "“")):
        message = _CLOSING_QUOTE.sub("", message)
    message = unquoted(message)
    is_source_code = line.before.endswith('("') and line.text.rstrip().endswith(";")
    if _FULL_DISK.occurs_in(message):
        return None
    if not message or is_source_code or line.onward.partition(":")[2].lstrip().startswith('"'):
        return None
    identity = diagnostic = None
    if node := _SELECTION.match(message):
        identity = f"Cannot select {node['types']} {node['opcode']}"
        message = _NODE_IDS.sub("", message).rstrip(",")
    elif instruction := _INSTRUCTION.match(message):
        identity = f"{instruction[1]} {instruction[2]}"
    elif note := _LEGALIZER_NOTE.search("".join(line.above(1))):
        diagnostic = f"{note['action']}: {note['types']} = {note['opcode']}"
        identity = f"{message} {note['opcode']}"
    elif statement := _BEFORE_ADVICE.match(message):
        identity = statement[1]
    closing = _CLOSING_WORDS.match(message)
    is_closing = closing is not None
    message = closing[0] if closing else message
    kind = Kind.VERIFIER if is_closing and not message.startswith("aborting") else Kind.FATAL_ERROR
    return Sighting(kind, Rank.FATAL_ERROR, message, diagnostic=diagnostic, identity=identity, is_envelope=is_closing)


SHAPES = (Shape(("LLVM ERROR:", "error in backend:"), _read),)
