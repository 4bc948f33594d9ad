"""Settings, read from `ACIRD_*` environment variables."""

import getpass
import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError
from yarl import URL

from acird.errors import InputError
from acird.urls import is_loopback

DISCOVERY_PATH = "/.well-known/openid-configuration"


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").lower().split() if isinstance(value, str) else value


def _web_address(value: str) -> URL:
    url = URL(value.strip())
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise ValueError("it must begin with https:// or http://, and a host")
    if not re.fullmatch(r"[\w.:-]+", url.raw_host):
        raise ValueError(f"{url.host} is not a host's name")
    if url.user or url.password or url.query_string or url.fragment:
        raise ValueError("it cannot hold a user name, a query or a fragment")
    return url


def _tidy_public_url(value: str) -> str:
    """Write an address as browsers write an origin, followed by any sub-path."""
    url = _web_address(value)
    sub_path = "".join(f"/{step}" for step in url.path.split("/") if step)
    if not re.fullmatch(r"[A-Za-z0-9/._~-]*", sub_path):
        raise ValueError("its sub-path can hold only the letters A to Z, digits and - . _ ~")
    return f"{url.scheme}://{url.host_port_subcomponent}{sub_path}"


def _tidy_issuer(value: str) -> str:
    url = _web_address(value)
    if url.scheme == "http" and not is_loopback(url.raw_host or ""):
        raise ValueError("it must begin with https://, unless the provider is on this machine")
    return value.strip().removesuffix(DISCOVERY_PATH).rstrip("/")


def _split_groups(value: object) -> object:
    """Read names parted by commas, or a JSON list of names that hold commas themselves."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [name.strip() for name in value.split(",") if name.strip()]


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)]
Groups = Annotated[list[str], NoDecode, BeforeValidator(_split_groups)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ACIRD_", env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("acird", appauthor=False))

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    elasticsearch_url: SecretStr | None = None
    opensearch_url: SecretStr | None = None
    search_api_key: SecretStr | None = None
    search_ca_file: FilePath | None = None
    index_shards: int | None = Field(None, ge=1, le=1024)
    index_replicas: int | None = Field(None, ge=0, le=100)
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
    public_url: Annotated[str, AfterValidator(_tidy_public_url)] | None = None
    require_token: bool = False
    public_reading: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    oidc_issuer: Annotated[str, AfterValidator(_tidy_issuer)] | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_ca_file: FilePath | None = None
    oidc_scopes: str = ""
    oidc_groups_claim: str = "groups"
    oidc_reader_groups: Groups = []
    oidc_editor_groups: Groups = []
    oidc_admin_groups: Groups = []
    oidc_session_hours: float = Field(12, gt=0, le=24 * 365)

    @model_validator(mode="after")
    def _one_search_server(self) -> Self:
        if self.elasticsearch_url and self.opensearch_url:
            raise ValueError("set ACIRD_ELASTICSEARCH_URL or ACIRD_OPENSEARCH_URL, not both")
        return self

    @model_validator(mode="after")
    def _whole_sign_on(self) -> Self:
        needed = (self.oidc_issuer, self.oidc_client_id)
        if (any(needed) or self.oidc_client_secret) and not all(needed):
            raise ValueError("single sign-on needs both ACIRD_OIDC_ISSUER and ACIRD_OIDC_CLIENT_ID")
        return self

    @property
    def needs_sign_in(self) -> bool:
        """Whether requests from this machine must say who they are, as all others must."""
        return bool(self.require_token or self.public_url or self.oidc_issuer)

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
