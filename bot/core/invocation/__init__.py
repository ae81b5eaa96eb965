"""One call of a compiler: its tool, its options, its input's language, and what of it may be run."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from bot.core.invocation.options import Option, matches, parse_options, spell
from bot.core.invocation.tools import OptionRules, tool_for


@dataclass(frozen=True, slots=True)
class Invocation:
    """One program of a pipe."""

    tool: str  # Without its folder or version.
    arguments: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    release: str | None = field(default=None, compare=False)  # The 16 of `llc-16`.

    @property
    def options(self) -> list[Option]:
        return parse_options(self.arguments)

    @property
    def rules(self) -> OptionRules:
        """Only a tool that may be run has them."""
        rules = tool_for(self.tool).rules
        assert rules, self.tool
        return rules

    def named(self, *patterns: str) -> list[Option]:
        return [option for option in self.options if matches(option.name, patterns)]

    def keeping(self, options: Iterable[Option]) -> "Invocation":
        return replace(self, arguments=spell(options))

    def without(self, *patterns: str) -> "Invocation":
        return self.keeping(option for option in self.options if not matches(option.name, patterns))

    def adding(self, *words: str) -> "Invocation":
        """With each of these options, unless it has one of that name."""
        options = self.options
        names = {option.name for option in options}
        return self.keeping([*options, *(option for option in parse_options(words) if option.name not in names)])
