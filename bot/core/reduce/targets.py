"""The processor and features that code is generated for, and those that its intrinsics name."""

import re

from bot.core.invocation import Invocation

FAILING_FUNCTION = re.compile(r"(?:on function '@|^In function: |^- function: ++)([^'\n]++)", re.MULTILINE)
DEFINITION = re.compile(r'^[ \t]*+define [^@\n]*+@"?([^"(\n]++)[^\n]*+', re.MULTILINE)
ATTRIBUTE_GROUP = re.compile(r"^[ \t]*+attributes (#\d++)([^\n]*+)", re.MULTILINE)
GROUP_NAME = re.compile(r"#\d++")
TARGET_ATTRIBUTE = re.compile(r'"target-(?:cpu|features)" *+= *+"([^"\n]*+)"')
TARGET_INTRINSIC = re.compile(r"@llvm\.[a-z]\w*+\.(\w{3,}+)")
LISTED_FEATURE = re.compile(r"^  ([\w.]{3,}+) ++- ", re.MULTILINE)


def target_marks(command: Invocation, ir: str, output: str) -> frozenset[str]:
    """What the command and the IR set for the function that `output` blames, or for any if it blames none."""
    blamed, groups = FAILING_FUNCTION.findall(output), dict(ATTRIBUTE_GROUP.findall(ir))
    definitions = list(DEFINITION.finditer(ir))
    headers = " ".join(found[0] for found in [each for each in definitions if each[1] in blamed] or definitions)
    attributes = GROUP_NAME.sub(lambda name: groups.get(name[0], ""), headers)
    options = (option.value or option.flag for option in command.named(*command.rules.target))
    return frozenset(mark for value in (*options, *TARGET_ATTRIBUTE.findall(attributes)) for mark in value.split(","))


def named_features(ir: str, listing: str) -> list[str]:
    """Of the features in `llc -mattr=help`: `+sse4.2` for `@llvm.x86.sse42.*`, and `+aes` for `@llvm.x86.aesni.*`."""
    known = {name.replace(".", ""): f"+{name}" for name in LISTED_FEATURE.findall(listing.partition("features for")[2])}
    named: set[str] = set()
    for word in set(TARGET_INTRINSIC.findall(ir)):
        family = [name for name in known if word in (name, name[:-1], name[:-2])] or filter(word.startswith, known)
        named.update(known[name] for name in family)
    return sorted(named)
