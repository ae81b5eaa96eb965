"""A repository's own settings: `.github/crash-triage.yml`."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any

import re2
import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from bot.core.errors import UserError
from bot.core.profiles import profile_names
from bot.core.rules import ComponentRule, Rules

CONFIG_PATH = ".github/crash-triage.yml"
MAX_CONFIG_CHARACTERS = 200_000
MAX_NESTING = 20
MAX_PATTERN_PROGRAM = 2_000  # RE2 is linear in the text, but also in its compiled size.
MAX_PROBLEMS_SHOWN = 10
SAVE_AS_UTF_8 = "Save the file as UTF-8, not UTF-16 or Latin-1"
NO_VALUE = ("", None)
FALSE_SPACES = {"\t": "a tab", "\xa0": "a no-break space"}


class ConfigError(UserError):
    """Names the line and key of each problem."""


class Mode(StrEnum):
    ACTIVE = "active"
    APPROVE = "approve"
    LABELS_ONLY = "labels-only"
    SHADOW = "shadow"


class Comments(StrEnum):
    USUAL = "usual"
    NEWS_ONLY = "news-only"


def _check_pattern(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        size = re2.compile(pattern, options).programsize
    except re2.error as error:
        raise ValueError(f"not an RE2 pattern: {error.args[0].decode()}") from error
    if size > MAX_PATTERN_PROGRAM:
        raise ValueError("this pattern is too large; use fewer counted repetitions")
    return pattern


def _check_profile(name: str) -> str:
    if name not in profile_names():
        raise ValueError(f"unknown profile; choose from {', '.join(profile_names())}")
    return name


Word = Annotated[str, StringConstraints(min_length=1, max_length=200)]
LabelName = Annotated[str, StringConstraints(min_length=1, max_length=50)]
PatternText = Annotated[Word, AfterValidator(_check_pattern)]
RepositoryName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _allow_empty_collections(cls, data: object) -> object:
        """A bare list or section is empty. Any other bare key is an unfinished line, and no wish for the default."""
        if not isinstance(data, dict):
            return data
        collections = {
            key for key, field in cls.model_fields.items() if isinstance(field.default, tuple | dict | Section)
        }
        return {key: value for key, value in data.items() if key not in collections or value not in NO_VALUE}


class LabelSettings(Section):
    map: dict[Word, LabelName] = {}
    """A component's name, and the label that it gets."""
    target_precision: float = Field(Rules().target_precision, ge=0.5, le=1)
    """A label is applied only when it is this likely to be right, and otherwise suggested."""
    never_apply: tuple[LabelName, ...] = ()
    """Labels that are at most suggested."""
    create: bool | None = None
    """Create missing component labels. Unset: only on a tracker that has none of its own."""


class ComponentSettings(Section):
    name: Word
    label: LabelName | None = None
    paths: tuple[Word, ...] = ()
    """Parts of source paths, such as lib/Dialect/Foo."""
    symbols: tuple[Word, ...] = ()
    """Namespaces and class names in frames."""
    passes: tuple[Word, ...] = ()
    """Pass names; a trailing * matches a prefix."""
    ops: tuple[Word, ...] = ()
    """Op prefixes, such as foo for foo.bar."""
    patterns: tuple[PatternText, ...] = Field((), max_length=20)
    """RE2 patterns, searched in the title and the failure's message."""


class VerificationSettings(Section):
    enabled: bool = True
    """Run and minimise reproducers, where the server has a sandbox and a toolchain."""
    seconds: int = Field(40, ge=5, le=300)
    """The time budget for confirming an issue's reproducer, and again for minimising it."""


class RepositorySettings(Section):
    """Settings for the crash-triage bot."""

    mode: Mode = Mode.ACTIVE
    """approve has a triager send each comment and label; labels-only posts no comment; shadow writes nothing."""
    comments: Comments = Comments.USUAL
    """news-only posts only with a link to another issue, a run's finding or a request."""
    profile: Annotated[str, AfterValidator(_check_profile)] | None = None
    """The compiler's profile. Unset: chosen from the repository's name or the report's text."""
    labels: LabelSettings = LabelSettings()
    components: tuple[ComponentSettings, ...] = Field((), max_length=200)
    """The repository's own components, which outrank the profile's."""
    noise_frames: tuple[PatternText, ...] = Field((), max_length=100)
    """RE2 patterns for functions that are never the culprit."""
    upstreams: tuple[RepositoryName, ...] = Field((), max_length=10)
    """Public trackers, loaded by the bot, to search for duplicates too."""
    verification: VerificationSettings = VerificationSettings()

    def rules(self, repository: str | None) -> Rules:
        return Rules(
            repository=repository,
            profile=self.profile,
            components=tuple(ComponentRule(**component.model_dump()) for component in self.components),
            noise_frames=self.noise_frames,
            label_map=self.labels.map,
            target_precision=self.labels.target_precision,
            never_apply=self.labels.never_apply,
            create_labels=self.labels.create,
            news_only=self.comments is Comments.NEWS_ONLY,
        )


def decode_config(saved: bytes) -> str:
    try:
        return saved.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line}: this is not UTF-8. {SAVE_AS_UTF_8}") from error


def parse_config(text: str) -> RepositorySettings:
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise ConfigError(f"the file is longer than {MAX_CONFIG_CHARACTERS:,} characters")
    try:
        _refuse_expansion(yaml.parse(text, yaml.SafeLoader))
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_describe_syntax(error, text)) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        problem = f"line {line}: the character U+{error.character:04X} is not allowed"
        raise ConfigError(f"{problem}. {SAVE_AS_UTF_8}") from error
    if root is None:
        return RepositorySettings()
    try:
        return RepositorySettings.model_validate(_to_data(root) or {})
    except ValidationError as error:
        raise ConfigError("\n".join(_describe(e, root) for e in error.errors()[:MAX_PROBLEMS_SHOWN])) from error


def _refuse_expansion(events: Iterable[Any]) -> None:
    """Aliases and deep nesting let a small file cost a lot."""
    depth = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise ConfigError(f"line {_line(event)}: YAML aliases are not supported; quote a value that starts with *")
        if depth > MAX_NESTING:
            raise ConfigError(f"line {_line(event)}: nested more than {MAX_NESTING} deep")


def _to_data(node: yaml.Node) -> object:
    """Keep scalars as written, for pydantic to convert: YAML would read the label `2.10` as 2.1."""
    if isinstance(node, yaml.SequenceNode):
        return [_to_data(item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.value and node.tag.endswith(":null") else node.value
    data: dict[str, object] = {}
    for key, value in node.value:
        if str(key.value) in data:
            raise ConfigError(f"line {_line(key)}: {key.value}: this key is given twice")
        data[str(key.value)] = _to_data(value)
    return data


def _describe_syntax(error: yaml.MarkedYAMLError, text: str) -> str:
    problem = f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
    for character, name in FALSE_SPACES.items():
        if character in text:
            line = text.partition(character)[0].count("\n") + 1
            return f"{problem}. Line {line} has {name}, where YAML may need a plain space"
    return problem


def _describe(error: ErrorDetails, root: yaml.Node) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        known = [key for section in Section.__subclasses__() for key in section.model_fields]
        nearest = [key for key in get_close_matches(str(error["loc"][-1]), known, 1) if key != error["loc"][-1]]
        message = f"unknown key; did you mean {nearest[0]}?" if nearest else "unknown key here"
    elif error["input"] in NO_VALUE:
        message = "has no value; give one, or remove it"
    elif error["type"] == "tuple_type":
        message = "should be a list"
    elif error["type"] == "model_type":
        message = "should be keys with values"
    return f"line {_line_of(error['loc'], root)}: {'.'.join(map(str, error['loc'])) or 'the file'}: {message}"


def _line_of(path: Sequence[str | int], node: yaml.Node) -> int:
    line = _line(node)
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = _line(node)
        elif isinstance(node, yaml.MappingNode):
            key, node = next((pair for pair in node.value if pair[0].value == step), (node, node))
            line = _line(key)
    return line


def _line(place: Any) -> int:
    return int(place.start_mark.line) + 1
