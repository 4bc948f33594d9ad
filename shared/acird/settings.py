"""Settings, read from `ACIRD_*` environment variables."""

import getpass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from acird.errors import InputError


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").lower().split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ACIRD_", env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("acird", appauthor=False))

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    elasticsearch_url: SecretStr | None = None
    opensearch_url: SecretStr | None = None
    search_api_key: SecretStr | None = None
    search_ca_file: FilePath | None = None
    prefix: str = Field("acird", pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")

    allow_hosts: CommaSeparated = []
    host_delay: float = Field(1.0, ge=0, le=3600)
    user_agent: str = Field(
        default_factory=lambda: f"ACIRD/{version('acird')} (self-hosted directory)",
        pattern=r"^[!-~][ -~]*$",
    )
    proxy: SecretStr | None = None
    crawl_ca_file: FilePath | None = None
    host_headers: dict[str, dict[str, SecretStr]] = {}
    recrawl_days: float = Field(30, ge=0)

    parse_megabytes: int = Field(500, ge=200)
    parse_seconds: float = Field(30, gt=0, le=86_400)

    learn_delay: float = Field(5.0, ge=0)
    embedding_model: str | None = None

    gateway_processes: int | None = Field(None, ge=1, le=256)
    require_token: bool = False
    public_reading: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _one_search_server(self) -> Self:
        if self.elasticsearch_url and self.opensearch_url:
            raise ValueError("set ACIRD_ELASTICSEARCH_URL or ACIRD_OPENSEARCH_URL, not both")
        return self

    @property
    def is_cluster(self) -> bool:
        return self.redis_url is not None


def load_settings(data: Path | None = None) -> Settings:
    try:
        return Settings() if data is None else Settings(data=data)
    except SettingsError as error:
        raise InputError("an ACIRD_ setting is not valid JSON: {0}", error) from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = "".join(f"ACIRD_{part}: ".upper() for part in problem["loc"][:1])
        raise InputError(name + problem["msg"].removeprefix("Value error, ")) from None


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "local"
