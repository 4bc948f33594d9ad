"""A source's scope, schedule and rules, as people give and see them."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from acird.errors import InputError
from acird.formats.records import Line, distinct_paths
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import ClassPath, Result
from acird.stages.sources.rules import standing_rules
from acird.storage.catalog.classes import ensure_paths
from acird.storage.catalog.database import Connection
from acird.storage.catalog.sources import StoredRule, StoredSettings
from acird.storage.catalog.submissions import Scope

Pattern = Annotated[Line, Field(min_length=1, max_length=1_000)]


class Rule(Result):
    """It files the pages whose addresses match its pattern."""

    pattern: Pattern
    path: ClassPath

    def __str__(self) -> str:
        return f"{self.pattern}={self.path}"


def read_rule(written: str) -> Rule:
    """Read `PATTERN=CLASS`. The last `=` parts them, since a pattern may hold a query."""
    # A Chinese keyboard gives the full-width sign.
    pattern, _, path = written.rpartition("=" if "=" in written else "＝")
    if not (pattern.strip() and path.strip()) or len(pattern) > 1_000:
        raise InputError("write a rule as PATTERN=CLASS, such as /hr/*=HR, not: {0}", written[:200])
    return Rule(pattern=pattern, path=distinct_paths([path])[0])


def rules_for_all(paths: Sequence[str]) -> list[Rule]:
    """Rules that file in these classes whatever no other rule covers."""
    return [Rule(pattern="*", path=path) for path in distinct_paths(paths)]


def _read_if_written(value: object) -> object:
    return read_rule(value) if isinstance(value, str) else value


Rules = Annotated[
    list[Annotated[Rule, BeforeValidator(_read_if_written, json_schema_input_type=Rule | str)]],
    Field(max_length=1_000, description="Each is an object, or is written `PATTERN=CLASS`"),
]


class SourceSettings(Result):
    """In an edit, what is left out stays as it is."""

    # FastAPI warns of a request body that is built late.
    model_config = ConfigDict(extra="forbid", defer_build=False)

    depth: int | None = Field(
        None, ge=0, le=1_000, description="By default 20 for a site, and 0 for a sitemap or feed"
    )
    max_pages: int = Field(Scope().max_pages, ge=1, le=10_000_000)
    include: list[Pattern] = Field([], max_length=100)
    exclude: list[Pattern] = Field([], max_length=100)
    every: float = Field(1, ge=0, le=3_650, description="Days between runs; 0 for only on request")
    paused: bool = False
    rules: Rules = []


def as_stored(db: Connection, taxonomy: Taxonomy, settings: SourceSettings) -> StoredSettings:
    """Make settings ready to store. This creates the rules' classes where need be."""
    class_ids = ensure_paths(db, taxonomy, (rule.path for rule in settings.rules))
    rules = dict.fromkeys(StoredRule(rule.pattern, class_ids[rule.path]) for rule in settings.rules)
    return StoredSettings(**settings.model_dump(exclude={"rules"}), rules=list(rules))


def as_shown(db: Connection, taxonomy: Taxonomy, stored: StoredSettings) -> SourceSettings:
    rules = [
        Rule(pattern=rule.pattern, path=taxonomy.path(rule.class_id))
        for rule in standing_rules(db, taxonomy, stored.rules)
    ]
    return SourceSettings(**stored.model_dump(exclude={"rules"}), rules=rules)
