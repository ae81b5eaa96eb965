"""Simpler types and constants in IR. A type is changed everywhere at once, or its users would disagree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, permutations, product

from bot.core.reduce.drafts import Draft
from bot.core.reduce.text.tokens import TOKEN, all_groups, cut_element, edited, list_elements

DIMENSION = re.compile(r"(?:\d++|\?|\[\d++\])x")
SHAPE = re.compile(rf"(?<=<)(?:{DIMENSION.pattern})++")
EXTENT = re.compile(r"(?<![\w.%#^])\d{2,}+(?![.\d])|(?<=x)\d{2,}+(?=x)")
FLOAT = re.compile(r"\d++\.\d++(?:e[+-]\d++)?")
SHAPED_TYPES = ("tensor", "memref", "vector")
PLAIN_TYPES = ("f32", "i32")
SCALAR = re.compile(r"(?<![a-wyz%@_.])(?:bf|[fi])\d\d++\b")
DIALECT_CONSTANT = re.compile(r'"\w++\.\w*+"\(\) <?\{values? = (dense<[^\n]*+)')
MAX_TYPES_SWAPPED = 8
MAX_RANK = 8
LISTS_CUT_TOGETHER = ("x[(", "x[<", "x[", "(", "[")  # By their opening brackets; `x` stands for shapes.
LAST_STORE = re.compile(r"^  store ([^,\n]++), [^\n]*+\n  ret void$", re.MULTILINE)


def smaller_shapes(text: str) -> Iterator[Draft[str]]:
    shapes = [(found.start(), found.end(), DIMENSION.findall(found[0])) for found in SHAPE.finditer(text)]
    for new in ("", "1x", "2x"):
        yield edited(text, [(start, end, new) for start, end, _ in shapes])
    for new in ("1x", "2x"):
        yield edited(text, [(start, end, new * len(dimensions)) for start, end, dimensions in shapes])
    for shape in dict.fromkeys(tuple(dimensions) for _, _, dimensions in shapes if len(dimensions) <= MAX_RANK):
        for kept in ((), *(shape[:index] + shape[index + 1 :] for index in range(len(shape)))):
            yield edited(text, [(start, end, "".join(kept)) for start, end, found in shapes if tuple(found) == shape])


def lower_ranks(text: str) -> Iterator[Draft[str]]:
    """Drop the first or the last position from shapes and from lists, such as indices and loop bounds."""
    groups = (group for group in all_groups(text)[1:] if group.children and ":" not in text[group.start : group.end])
    lists = [(group.token, elements) for group in groups if (elements := list_elements(group))]
    shapes = [list(DIMENSION.finditer(text, *found.span())) for found in SHAPE.finditer(text)]
    for end, kinds, shortest in product((0, -1), LISTS_CUT_TOGETHER, (1, 2)):
        cuts = [cut_element(each, end % len(each)) for kind, each in lists if kind in kinds and len(each) >= shortest]
        cuts += [(*each[end].span(), "") for each in shapes if "x" in kinds and len(each) >= shortest]
        yield edited(text, cuts)


def smaller_numbers(text: str) -> Iterator[Draft[str]]:
    for pattern, simplest in ((EXTENT, ("1", "2", "8")), (FLOAT, ("0.0", "1.0"))):
        spans = defaultdict(list)
        for found in pattern.finditer(text):
            spans[found[0]].append(found.span())
        for chosen in ([span for same in spans.values() for span in same], *spans.values()):
            yield from (edited(text, [(*span, new) for span in chosen]) for new in simplest)


def splats(text: str) -> Iterator[Draft[str]]:
    """Give all elements of a constant one of its values."""
    for group in all_groups(text):
        for word, values in pairwise(group.children or ()):
            if word.token == "dense" and values.children:
                numbers = [token for token in TOKEN.findall(text, values.start, values.end) if token[0].isdigit()]
                for new in ("0", "0.0", "1", "1.0", *numbers[:1], *numbers[-1:]):
                    yield edited(text, [(values.start, values.end, f"<{new}>")])


def plain_constants(text: str) -> Iterator[Draft[str]]:
    """Write a dialect's own constants, which spell their type twice, as `arith.constant`."""
    constants = DIALECT_CONSTANT.finditer(text)
    yield edited(text, [(*found.span(), "arith.constant " + found[1].partition("}")[0]) for found in constants])


def poison_operands(text: str) -> Iterator[Draft[str]]:
    yield partial(text.replace, "zeroinitializer", "poison")


def returned_store(text: str) -> Iterator[Draft[str]]:
    """Keep an LLVM value alive by returning it."""
    for found in LAST_STORE.finditer(text):
        if (start := text.rfind("define void @", 0, found.start())) >= 0:
            signature = (start, start + len("define void"), f"define {found[1].rpartition(' ')[0]}")
            yield edited(text, [signature, (*found.span(), f"  ret {found[1]}")])


def shorter_scalars(text: str) -> Iterator[Draft[str]]:
    yield partial(SCALAR.sub, "i8", text)


def fewer_types(text: str) -> Iterator[Draft[str]]:
    """Replace a type by a shorter one that is already there, or by a scalar."""
    types = dict.fromkeys(
        text[word.start : parameters.end]
        for group in all_groups(text)
        for word, parameters in pairwise(group.children or ())
        if parameters.token == "<" and (word.token in SHAPED_TYPES or "!" in word.token)
    )
    for old, new in permutations([*list(types)[:MAX_TYPES_SWAPPED], "index", *PLAIN_TYPES], 2):
        if len(new) < len(old):
            yield partial(text.replace, old, new)
