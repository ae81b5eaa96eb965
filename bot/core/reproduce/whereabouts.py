"""Where a file is to be had that a command needs, and whose text the thread does not show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import unquote

from bot.core.failures.frames.paths import base_name
from bot.core.invocation.languages import language_of_file
from bot.core.text.patterns import Pattern, any_of


class Whence(StrEnum):
    ATTACHED = "attached"
    MAYBE_ATTACHED = "maybe_attached"  # An archive, or an input of another name.
    LINKED = "linked"
    GENERATED = "generated"
    PUBLIC = "public"
    IN_TREE = "in_tree"


@dataclass(frozen=True, slots=True)
class Whereabouts:
    name: str  # As the command has it.
    whence: Whence
    where: str = ""  # The attachment, the generator, the collection or the path.


_ZOO = "the ONNX model zoo"
# Its files are a family, perhaps a variant, and an opset: `resnet50-v1-12-int8.onnx`.
_ZOO_FAMILIES = (
    "arcfaceresnet|resnet|mobilenet|squeezenet|vgg|bvlcalexnet|googlenet|caffenet|rcnn-ilsvrc|densenet|inception"
    "|shufflenet|zfnet|efficientnet|mnist|tiny-?yolo|yolov|ssd|fasterrcnn|maskrcnn|retinanet|fcn-resnet|emotion-ferplus"
    "|super-resolution|mosaic|candy|rain-princess|udnie|pointilism|bidaf|bertsquad|roberta|gpt2|t5-(?:en|de)coder"
)
_ZOO_FILE = Pattern(rf"(?i)^(?:(?:{_ZOO_FAMILIES})[\w.-]*-(?:[3-9]|1[0-3])(?:-int8|-qdq)?|\w+_Opset\d+)\.onnx$")
_COLLECTIONS = {
    _ZOO: Pattern(r"(?i)onnx model[ -]?zoo|\bmodel[ -]?zoo\b|github\.com/onnx/models|RunONNXModelZoo"),
    "Hugging Face": Pattern(r"(?i)hugging ?face"),
    "torchvision": Pattern(r"\btorchvision\b"),
    "TensorFlow Hub": Pattern(r"(?i)tfhub\.dev|\b(?:tf|tensorflow)[ -]hub\b"),
}
_MODEL_FILE = Pattern(r"\.(?:onnx|tflite|pb|pt)$")
_ARCHIVE = Pattern(r"\.(?:zip|tgz|tar|gz|xz|bz2|zst|7z)(?:\.txt)?$")
_SCRIPT_OR_LOG = Pattern(r"(?i)\.sh\b|script|log|trace")
_CHECKOUT = r"(?:onnx-mlir|torch-mlir|iree|triton|circt|stablehlo|xla|tensorflow|llvm-project)"
_TREE_FOLDERS = (
    r"(?:third_party|tests?|unittests|samples|docs|examples|integration_test|projects|e2e_testing)/[\w.+-]+/",
    r"utils/(?:Run|Check)",
)
_IN_TREE = Pattern(
    rf"^(?:(?:\.\.?/)*|.*?\b(?P<checkout>{_CHECKOUT})/(?:build/\.\./)?)"
    rf"(?P<path>(?:(?:llvm|mlir|clang|flang|compiler)/)?{any_of(_TREE_FOLDERS)}.*)"
)
_COMPILERS_TEST = Pattern(r"\.(?:mlir|onnx|onnxtext|hlo)$|\butils/|\btest/[A-Z]")
_WORD = re.compile(r"[\w.+/:%~-]++")
_SAYS_ATTACHED = Pattern(r"(?i)\b(?:attach(?:ed|ing|ment)|uploaded|enclosed)\b")
_NOT_ATTACHED = Pattern(r"(?i)(?:\bnot|n't|\bwill|\bcan|\bcould|\bif)\b[^.]{0,20}(?:attach|upload)")
_GENERATOR = Pattern(
    r"\bpython[\d.]* +(?:-\w +)*(\S+\.py)\b|\b(llvm-stress|llvm-profdata|csmith|yarpgen|optimum-cli|tf2onnx)\b"
)
_WRITES = Pattern(r"""(?:>|\s-o|\s--(?:out|save|export|dest)[\w-]*)[ ="']*[\w./-]*$""")
_SAVES = Pattern(r"\b(?:save\w*|export)\(|\bopen\(.*[\"']wb?[\"']")
_LONGEST_LINE = 600
_MOST_LINES = 40
_MOST_FILES = 5


def find_whereabouts(text: str, missing: Sequence[str], unread: Sequence[str]) -> tuple[Whereabouts, ...]:
    """`unread` are the names of the thread's attachments that were not fetched."""
    attached = [unquote(name) for name in unread]
    found = (next(_leads(text, name, attached), None) for name in missing[:_MOST_FILES])
    return tuple(filter(None, found))


def names_public_model(text: str) -> bool:
    words = (word for line in _lines_with(".onnx", text) for word in _WORD.findall(line) if ".onnx" in word)
    models = (base_name(word.rstrip(".:")).lstrip("-") for word in words)
    return any(map(_ZOO_FILE.occurs_in, models)) or any(sign.occurs_in(text) for sign in _COLLECTIONS.values())


def says_attached(text: str) -> bool:
    """Whether a sentence says so of an input. A copy of a page, or a mail, has lost the link."""
    return any(
        _is_attaching(line) and any(language_of_file(word.rstrip(".:")) for word in _WORD.findall(line))
        for line in _lines_with("ttach", text)
    )


def is_generated(text: str) -> bool:
    """Whether the thread runs a script that writes some input."""
    runs = (line for line in _lines_with("python", text) if _GENERATOR.occurs_in(line))
    return any(
        language_of_file(word[0].rstrip(".:")) and _WRITES.occurs_in(line[: word.start()])
        for line in runs
        for word in _WORD.finditer(line)
    )


def _leads(text: str, name: str, attached: list[str]) -> Iterator[Whereabouts]:
    """The surest first."""
    stem = name.rpartition(".")[0] or name
    yield from (Whereabouts(name, Whence.ATTACHED, each) for each in attached if _is_copy(each, name, stem))
    mentions = [(line, word) for line in _lines_with(stem, text) for word in _WORD.findall(line) if stem in word]
    mentions = [(line, word.rstrip(".:")) for line, word in mentions[: 4 * _MOST_LINES]]
    own = [(line, word) for line, word in mentions if base_name(word) == name]
    for line, word in own:
        if "://" in word:
            yield Whereabouts(name, Whence.LINKED)
        elif path := _path_in_tree(word):
            yield Whereabouts(name, Whence.IN_TREE, path)
        elif (script := _GENERATOR.search(line)) and _WRITES.occurs_in(line.partition(name)[0]):
            yield Whereabouts(name, Whence.GENERATED, base_name(script[1] or script[2]))
        elif _SAVES.occurs_in(line):
            yield Whereabouts(name, Whence.GENERATED)
    for line, word in mentions:
        if _is_attaching(line) and _is_copy(base_name(word), name, stem):
            yield Whereabouts(name, Whence.ATTACHED, base_name(word))
    if _ZOO_FILE.occurs_in(name):
        yield Whereabouts(name, Whence.PUBLIC, _ZOO)
    holders = [each for each in attached if _ARCHIVE.occurs_in(each) or _is_of_kind(each, name)]
    # clang's crash files are named after the source, and GitHub takes them as text.
    holders += (each for each in attached if each.startswith(f"{stem}-") and not _SCRIPT_OR_LOG.occurs_in(each))
    yield from (Whereabouts(name, Whence.MAYBE_ATTACHED, each) for each in holders)
    if _MODEL_FILE.occurs_in(name):
        yield from (
            Whereabouts(name, Whence.PUBLIC, each) for each, sign in _COLLECTIONS.items() if sign.occurs_in(text)
        )


def _path_in_tree(word: str) -> str | None:
    """Any project has a `tests/`, so a path that names no checkout must be to a compiler's kind of test."""
    found = _IN_TREE.match(word)
    is_compilers = found and (found["checkout"] or _COMPILERS_TEST.occurs_in(word))
    return found["path"] if found and is_compilers else None


def _is_copy(attachment: str, name: str, stem: str) -> bool:
    """The file itself, renamed or packed so that GitHub accepts it."""
    is_packed = attachment.startswith(f"{stem}.") and _ARCHIVE.occurs_in(attachment)
    return is_packed or attachment in (name, f"{name}.txt", f"{stem}.txt")


def _is_of_kind(attachment: str, name: str) -> bool:
    language = language_of_file(attachment)
    return language is not None and language is language_of_file(name)


def _is_attaching(line: str) -> bool:
    return _SAYS_ATTACHED.occurs_in(line) and not _NOT_ATTACHED.occurs_in(line)


def _lines_with(part: str, text: str) -> Iterator[str]:
    position = 0
    for _ in range(_MOST_LINES):
        if (found := text.find(part, position)) < 0:
            return
        earliest = max(found - _LONGEST_LINE, 0)
        start = max(text.rfind("\n", earliest, found) + 1, earliest)
        end = text.find("\n", found, found + _LONGEST_LINE)
        position = end if end >= 0 else found + _LONGEST_LINE
        yield text[start:position]
