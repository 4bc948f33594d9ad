"""A condition as SQL over the embedded index."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from acird.method.search.engine import (
    BM25_K1,
    FAINT_WEIGHT,
    HINT_WEIGHT,
    AllOf,
    AnyOf,
    Condition,
    InClasses,
    InLanguage,
    Not,
    OnSite,
    Phrase,
    Ranking,
)
from acird.method.text.languages import is_language_token

# The title is also part of the text, so its own column must add nothing to the score.
# FTS5 fixes k1 at 1.2; weighing the text less comes to the same as raising it.
_SCORED = (
    f"SELECT rowid AS id, -bm25(texts, {1.2 / BM25_K1}, 0) AS score FROM texts WHERE texts MATCH "
)
_BEST = "ORDER BY score DESC, id LIMIT :depth"
_MOST_COMPOUND_PARTS = 100


class Statements(NamedTuple):
    best: str
    ids: str
    first_beyond: str
    ids_beyond: str
    parameters: dict[str, str]


def search_statements(
    condition: Condition, ranked_by: Ranking, beyond: Condition | None
) -> Statements:
    sets = _Sets()
    found, others = sets.name(condition), sets.name(beyond or AnyOf(()))
    prefix = "WITH " + ", ".join(sets.definitions)
    score, joined = "0.0", {"words": 1.0, "hints": HINT_WEIGHT, "faint": FAINT_WEIGHT}
    sets.parameters |= {name: " OR ".join(map(_match, getattr(ranked_by, name))) for name in joined}
    source = found
    if ranked_by.words and ranked_by.finds_exactly(condition):
        source, score = f"({_SCORED} :words) AS words", "words.score"
        del joined["words"]
    for name, weight in joined.items():
        if sets.parameters[name]:
            prefix += f", {name} AS MATERIALIZED ({_SCORED} :{name})"
            source += f" LEFT JOIN {name} USING (id)"
            score += f" + {weight} * coalesce({name}.score, 0)"
    return Statements(
        best=f"{prefix} SELECT id, {score} AS score FROM {source} {_BEST}",
        ids=f"{prefix} SELECT group_concat(id) FROM {found}",
        first_beyond=f"{prefix} SELECT id FROM {others} ORDER BY id LIMIT :depth",
        ids_beyond=f"{prefix} SELECT group_concat(id) FROM {others}",
        parameters=sets.parameters,
    )


def without_absent_readings(
    db: sqlite3.Connection, condition: Condition, ranked_by: Ranking
) -> tuple[Condition, Ranking]:
    """Leave out the other languages' tokens that no page has. Each would slow every match."""
    probe = "SELECT 1 FROM texts WHERE texts MATCH ? LIMIT 1"
    absent: set[Condition] = {
        phrase
        for phrase in {*ranked_by.words, *ranked_by.hints, *ranked_by.faint}
        if any(map(is_language_token, phrase.tokens))
        and not db.execute(probe, [_match(phrase)]).fetchone()
    }
    if isinstance(condition, AnyOf):
        condition = AnyOf(tuple(part for part in condition.parts if part not in absent))
    lists = (ranked_by.words, ranked_by.hints, ranked_by.faint)
    return condition, Ranking(
        *([each for each in listed if each not in absent] for listed in lists)
    )


class _Sets:
    """Each part of a condition is a named set of ids, because SQLite cannot parse deep nesting."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.parameters: dict[str, str] = {}

    def name(self, condition: Condition) -> str:
        return self._define(self._select(condition))

    def _define(self, select: str) -> str:
        name = f"set{len(self.definitions)}"
        self.definitions.append(f"{name} AS ({select})")
        return name

    def _bind(self, value: str) -> str:
        name = f"value{len(self.parameters)}"
        self.parameters[name] = value
        return f":{name}"

    def _select(self, condition: Condition) -> str:
        match condition:
            case Phrase():
                return self._matching(_match(condition))
            case OnSite(site):
                host = self._bind(f".{site} ")
                hosts = "'.' || replace(site, ' ', ' .') || ' '"
                return f"SELECT id FROM pages WHERE instr({hosts}, {host})"
            case InLanguage(language):
                tag = self._bind(language + "-")
                return (
                    f"SELECT id FROM pages WHERE substr(language || '-', 1, length({tag})) = {tag}"
                )
            case InClasses(class_ids):
                wanted = f"SELECT value FROM json_each({self._bind(json.dumps(sorted(class_ids)))})"
                return f"SELECT DISTINCT id FROM members WHERE class IN ({wanted})"
            case Not(part):
                return f"SELECT id FROM pages EXCEPT SELECT id FROM {self.name(part)}"
            case AnyOf(parts):
                return self._combine(parts, "OR", "UNION") or "SELECT id FROM pages WHERE 0"
            case AllOf(parts):
                wanted_parts = [part for part in parts if not isinstance(part, Not)]
                kept = self._combine(wanted_parts, "AND", "INTERSECT") or "SELECT id FROM pages"
                if unwanted := tuple(part.part for part in parts if isinstance(part, Not)):
                    return f"{kept} EXCEPT SELECT id FROM {self.name(AnyOf(unwanted))}"
                return kept

    def _matching(self, expression: str) -> str:
        return f"SELECT rowid AS id FROM texts WHERE texts MATCH {self._bind(expression)}"

    def _combine(self, parts: Sequence[Condition], in_match: str, in_sql: str) -> str:
        selects = [f"SELECT id FROM {self.name(p)}" for p in parts if not isinstance(p, Phrase)]
        if phrases := [_match(part) for part in parts if isinstance(part, Phrase)]:
            selects.append(self._matching(f" {in_match} ".join(phrases)))
        while len(selects) > _MOST_COMPOUND_PARTS:
            group = self._define(f" {in_sql} ".join(selects[:_MOST_COMPOUND_PARTS]))
            selects[:_MOST_COMPOUND_PARTS] = [f"SELECT id FROM {group}"]
        return f" {in_sql} ".join(selects)


def _match(phrase: Phrase) -> str:
    quoted = '"' + " ".join(phrase.tokens).replace('"', '""') + '"'
    return f"title: {quoted}" if phrase.in_title else quoted
