"""Fewer and shorter names for values, functions and variables."""

import re
from collections.abc import Collection, Iterator, Sequence
from string import ascii_lowercase

from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.text.tokens import TOKEN, edited

FUNCTION_LETTERS = "fgh" + ascii_lowercase
# Need not be complete: trying to rename a keyword only costs a run.
C_KEYWORDS = (
    "asm auto bool break case catch char class concept const consteval constexpr continue decltype default delete do "
    "double else enum explicit extern false float for friend goto if inline int long namespace new noexcept nullptr "
    "operator private protected public requires return short signed sizeof static static_assert std struct switch "
    "template this throw true try typedef typename union unsigned using virtual void volatile while"
)
C_NAME = re.compile(r"[A-Za-z]\w++")
IR_NAME = re.compile(r"(?:%|@(?!llvm\.))[A-Za-z_][\w.$]++")


def ir_names(text: str) -> Iterator[Draft[str]]:
    """For MLIR and LLVM IR."""
    return _renamings(text, IR_NAME, ())


def c_names(text: str) -> Iterator[Draft[str]]:
    return _renamings(text, C_NAME, C_KEYWORDS.split())


def _renamings(text: str, pattern: re.Pattern[str], reserved: Collection[str]) -> Iterator[Draft[str]]:
    tokens = list(TOKEN.finditer(text))
    present = dict.fromkeys(found[0] for found in tokens)
    for chosen in chunks([name for name in present if pattern.fullmatch(name) and name not in reserved]):
        new = _short_names(chosen, present)
        # In LLVM IR, the label `name:` defines `%name`.
        new |= {old[1:]: name[1:] for old, name in new.items() if old.startswith("%") and f"\n{old[1:]}:" in text}
        yield edited(text, [(*found.span(), new[found[0]]) for found in tokens if found[0] in new])


def _short_names(names: Sequence[str], present: Collection[str]) -> dict[str, str]:
    taken, new = set(present), {}
    for name in names:
        sigil = name[0] if name[0] in "%@" else ""
        letters = FUNCTION_LETTERS if sigil == "@" else ascii_lowercase
        if short := next((sigil + letter for letter in letters if sigil + letter not in taken), None):
            new[name] = short
            taken.add(short)
    return new
