"""Cut text into terms. No term holds white space, and each kind but plain words has its own mark."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice, pairwise
from string import punctuation

_WORD = re.compile(r"[^\W\d]\w{1,59}")
_WORD_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_ENDINGS = ("ing", "ed", "es", "s", "e")
_SHORTEST_STEM = 3
_CODE_TOKEN = re.compile(rf"//.*|[%@]?\w+(?:\.[a-z]\w+)?|[{re.escape(punctuation)}]")
_OP_OR_TYPE = re.compile(r"[a-z]\w{1,20}\.\w{2,40}|(?:[iu]|b?f)\d{1,3}")
# What gives an input its shape in C, C++, Rust, LLVM IR and MLIR. Any other name is the author's own choice.
_KEYWORDS = frozenset(
    """
    as asm auto box case class concept const consteval constexpr decltype else enum extern fn for friend goto if impl
    in let loop match mod mut namespace new operator pub ref requires return self Self sizeof static struct switch
    template this trait type typedef typename union unsafe use using virtual void where while __attribute__
    alloca br call define getelementptr load phi poison ptr select store undef index memref tensor vector
    """.split()  # noqa: SIM905
)
# These are ordinary names in other languages.
_IR_FUNCTION = re.compile(r"(?m)^define ")
_IR_OPCODES = frozenset(
    """
    add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg icmp fcmp trunc zext sext
    fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast freeze invoke unreachable
    extractelement insertelement shufflevector extractvalue insertvalue atomicrmw cmpxchg float double half vscale
    """.split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Stems, with each identifier followed by its parts, so that `foldExtract` meets "folding an extract"."""
    return list(chain.from_iterable(map(_stems, _WORD.findall(text))))


def phrases(text: str) -> list[str]:
    """Each pair of neighbouring words."""
    return [f"{first}+{second}" for first, second in pairwise(_stems(word)[0] for word in _WORD.findall(text))]


def shapes(code: str) -> list[str]:
    """Each run of three tokens, with the author's names and numbers masked."""
    opcodes = _IR_OPCODES if _IR_FUNCTION.search(code) else ()
    tokens = list(filter(None, (token if token in opcodes else _mask(token) for token in _CODE_TOKEN.findall(code))))
    return [f"~{first}{second}{third}" for first, second, third in zip(tokens, tokens[1:], tokens[2:], strict=False)]


def is_ir(shape: str) -> bool:
    """Whether these packed shapes are of LLVM IR."""
    return "~define" in shape


def pack(terms: Iterable[str], limit: int) -> str:
    """The first distinct terms, as a `Fingerprint` holds them."""
    return " ".join(islice(dict.fromkeys(terms), limit))


@lru_cache(maxsize=20_000)
def _stems(word: str) -> tuple[str, ...]:
    parts = _WORD_PART.findall(word)
    return tuple(_stem(part.lower()) for part in (word, *(parts if len(parts) > 1 else ())))


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            return word.removesuffix(ending)
    return word


@lru_cache(maxsize=5000)
def _mask(token: str) -> str:
    first = token[0]
    if token.startswith("//"):
        return ""
    if token in _KEYWORDS or _OP_OR_TYPE.fullmatch(token):
        return token
    if first.isdigit():
        return "0"
    if first.isalpha() or first == "_":
        return "X" if first.isupper() else "x"
    return first
