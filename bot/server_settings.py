"""The operator's settings, from the environment."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.core.bisection import DEFAULT_GIGABYTES
from bot.core.errors import UserError

DEFAULT_DATA_DIR = "crash-triage-data"
CREDENTIALS_FILE = "app.env"  # Written by the one-click set-up.
GITHUB_COM_API = "https://api.github.com"
# Heroku, Cloud Run and App Engine set these, and wipe the disk at each restart.
EPHEMERAL_DISK_VARIABLES = ("DYNO", "K_SERVICE", "GAE_SERVICE")


def _split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _check_url(url: str) -> str:
    if url and not url.startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return url.rstrip("/")


def _restore_newlines(key: SecretStr) -> SecretStr:
    """Most platforms' variables hold one line, so keys arrive with `\\n` spelt out."""
    return SecretStr(key.get_secret_value().replace("\\n", "\n"))


Url = Annotated[str, AfterValidator(_check_url)]


def _parse_json(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"must be JSON ({error})") from error


def _check_names(sources: dict[str, "BuildRecipe"]) -> dict[str, "BuildRecipe"]:
    if wrong := [name for name in sources if not re.fullmatch(r"[\w.-]+/[\w.-]+", name, re.ASCII)]:
        raise ValueError(f"{wrong[0]!r} is not a repository's OWNER/NAME")
    return sources


class BuildRecipe(BaseModel, extra="forbid", frozen=True):
    """How a repository's commits are built. It runs a command, so it is never a repository's own setting."""

    checkout: Path
    branch: str = Field("main", pattern=r"^\w[\w./+-]*$")
    build: str = Field(min_length=1)


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore", hide_input_in_errors=True)

    github_app_id: str | None = None
    github_private_key: Annotated[SecretStr, AfterValidator(_restore_newlines)] | None = None
    github_webhook_secret: SecretStr | None = None
    github_client_id: str | None = None
    github_client_secret: SecretStr | None = None
    github_token: SecretStr | None = None
    github_api_url: Url = GITHUB_COM_API
    github_graphql_url: Url = ""
    github_web_url: Url = ""
    allowed_owners: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)] = ()

    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    public_url: Url = ""
    data_dir: Path = Path(DEFAULT_DATA_DIR)
    database_url: str = Field("", repr=False)

    fetch_links: bool = True
    verify: bool = True
    toolchains: Annotated[tuple[Path, ...], NoDecode, BeforeValidator(_split_commas)] = ()
    explorer_url: Url = ""
    rechecks_a_day: int = Field(2000, ge=0)
    sources: Annotated[
        dict[str, BuildRecipe], NoDecode, BeforeValidator(_parse_json), AfterValidator(_check_names)
    ] = {}
    build_cache_dir: Path | None = None
    build_cache_gb: float = Field(DEFAULT_GIGABYTES, ge=0)
    write_interval: float = Field(1.0, ge=0)
    lease_seconds: float = Field(30, gt=0)
    catch_up_seconds: float = Field(600, gt=0)

    @model_validator(mode="after")
    def _derive_addresses(self) -> Self:
        enterprise_host = self.github_api_url.removesuffix("/api/v3")
        is_enterprise = enterprise_host != self.github_api_url
        self.github_graphql_url = self.github_graphql_url or (
            f"{enterprise_host}/api/graphql" if is_enterprise else f"{self.github_api_url}/graphql"
        )
        self.github_web_url = self.github_web_url or enterprise_host.replace("://api.", "://", 1)
        self.database_url = self.database_url or f"sqlite:///{self.data_dir / 'triage.db'}"
        return self

    @model_validator(mode="after")
    def _check_app(self) -> Self:
        if bool(self.github_app_id) != bool(self.github_private_key):
            raise ValueError("set both GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or neither")
        return self

    @property
    def has_app(self) -> bool:
        return self.github_app_id is not None

    def with_variables(self, variables: dict[str, str]) -> Self:
        return self.model_validate(self.model_dump() | {name.lower(): value for name, value in variables.items()})


def load_settings() -> ServerSettings:
    """Read the environment, over the credentials that the one-click set-up saved."""
    credentials = Path(os.environ.get("DATA_DIR") or DEFAULT_DATA_DIR) / CREDENTIALS_FILE
    try:
        settings = ServerSettings(_env_file=credentials)
    except OSError as error:
        raise UserError(f"Cannot read {credentials}: {error.strerror}. Run this as the bot's own user.") from error
    except ValidationError as error:
        problems = [_problem(each["loc"], each["msg"]) for each in error.errors()]
        raise UserError(f"Bad settings. {'; '.join(problems).replace('Value error, ', '')}") from error
    if settings.database_url.startswith("sqlite") and any(map(os.environ.get, EPHEMERAL_DISK_VARIABLES)):
        raise UserError(
            "This platform wipes its disk at each restart, and SQLite with it. Set a PostgreSQL DATABASE_URL."
        )
    return settings


def _problem(place: tuple[int | str, ...], message: str) -> str:
    return ": ".join([*(str(name).upper() for name in place[:1]), *map(str, place[1:]), message])
