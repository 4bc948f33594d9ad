"""Notice that something has changed since a person looked at it.

A stamp, such as `filing:12:9f86d081`, names a thing and digests what people have made of it.
What ACIRD does by itself, such as filing a page again, changes no stamp.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple, Self

from acird.errors import ConflictError, InputError
from acird.messages import Message, joined
from acird.method.knowledge.paths import shown_path, shown_paths
from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.sources import get_sources
from acird.urls import shown


class Subject(StrEnum):
    FILING = "filing"
    CLASS = "class"
    # A class with all that are under it.
    BRANCH = "branch"
    SOURCE = "source"


class Stamp(NamedTuple):
    subject: Subject
    id: int
    digest: str

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            subject, number, digest = text.split(":")
            return cls(Subject(subject), int(number[:18]), digest)
        except ValueError:
            raise InputError("the form is out of date; load the screen again") from None

    def __str__(self) -> str:
        return f"{self.subject}:{self.id}:{self.digest}"


class Change(NamedTuple):
    """The stamp that a thing has now, and what to tell someone who saw it otherwise."""

    stamp: Stamp
    news: Message


class _State(NamedTuple):
    """Each of `parts` has a digest of its own, so that the news can name those that differ."""

    facts: object
    news: Message
    parts: Mapping[Message, object] = {}

    def digests(self) -> list[str]:
        return [_digest(each) for each in (self.facts, *self.parts.values())]

    def news_since(self, seen: Stamp) -> Message:
        pairs = zip(self.parts, self.digests()[1:], seen.digest.split("-")[1:], strict=False)
        differing: list[str] = [name for name, now, then in pairs if now != then]
        if not differing:
            return self.news
        return Message("{0} What differs: {1}.", self.news, joined("{0}, {1}", differing))


def stamps_of(catalog: Catalog, subject: Subject, ids: Collection[int]) -> list[Stamp]:
    return list(_present(catalog, subject, ids))


def changes_since(catalog: Catalog, seen: Collection[Stamp]) -> list[Change]:
    """What is no longer as it was seen. What is gone is left to the action to report."""
    changes, known = [], set(seen)
    for subject in Subject:
        if earlier := {stamp.id: stamp for stamp in seen if stamp.subject is subject}:
            for stamp, state in _present(catalog, subject, list(earlier)).items():
                if stamp not in known:
                    changes.append(Change(stamp, state.news_since(earlier[stamp.id])))
    return changes


def refuse_changed(catalog: Catalog, stamps: Collection[Stamp]) -> None:
    """Keep an undo from overwriting what has been done since."""
    if changes := changes_since(catalog, stamps):
        raise ConflictError("that can no longer be undone. {0}", changes[0].news)


def _present(catalog: Catalog, subject: Subject, ids: Collection[int]) -> dict[Stamp, _State]:
    with catalog.read() as db:
        states = _READERS[subject](db, catalog.current(db).taxonomy, ids)
    return {Stamp(subject, each, "-".join(s.digests())): s for each, s in states.items()}


def _filings(db: Connection, taxonomy: Taxonomy, ids: Collection[int]) -> dict[int, _State]:
    states, stored = {}, get_filings(db, ids)
    for page in get_pages(db, ids).values():
        own = [filing for filing in stored[page.id] if filing.source != FiledBy.MODEL]
        # An editor who confirms a filing changes only its time.
        facts = [(f.class_id, f.rejected, f.source == FiledBy.EDITOR and f.at) for f in own]
        states[page.id] = _State(facts, _filing_news(page, own, taxonomy))
    return states


def _filing_news(page: StoredPage, own: list[Filing], taxonomy: Taxonomy) -> Message:
    title = page.name
    if not own:
        return Message("The filing of “{0}” has been taken back.", title)
    last = max(own, key=lambda filing: (filing.at, not filing.rejected))
    who = last.who or Message("Someone")
    if last.rejected:
        places = _places([last], taxonomy)
        return Message("{0} has said that “{1}” is not in {2}.", who, title, places)
    places = _places([filing for filing in own if not filing.rejected], taxonomy)
    return Message("{0} has filed “{1}” in {2}.", who, title, places)


def _places(filings: Iterable[Filing], taxonomy: Taxonomy) -> str:
    return shown_paths(taxonomy.path(filing.class_id) for filing in filings)


def _classes(_: Connection, taxonomy: Taxonomy, ids: Collection[int]) -> dict[int, _State]:
    states = {}
    for this in (taxonomy[each] for each in ids if each in taxonomy):
        news = Message("The class {0} has been changed.", shown_path(taxonomy.path(this.id)))
        parts = {
            Message("Name"): this.name,
            Message("Labels"): this.labels,
            Message("What belongs here"): this.description,
            Message("Parents"): this.parents,
            Message("Manual only"): this.manual_only,
            Message("Inbox"): this.inbox,
        }
        states[this.id] = _State(this, news, parts)
    return states


def _branches(_: Connection, taxonomy: Taxonomy, ids: Collection[int]) -> dict[int, _State]:
    states = {}
    for class_id in (each for each in ids if each in taxonomy):
        below = sorted(taxonomy.subtree(class_id))
        facts = [(each, taxonomy.path(each), taxonomy[each].parents) for each in below]
        path = shown_path(taxonomy.path(class_id))
        news = Message("The class {0}, or one under it, has been changed.", path)
        states[class_id] = _State(facts, news)
    return states


def _sources(db: Connection, _: Taxonomy, ids: Collection[int]) -> dict[int, _State]:
    states = {}
    for source in get_sources(db, ids):
        now, news = source.settings, Message("The source {0} has been changed.", shown(source.url))
        parts = {
            Message("Rules"): now.rules,
            Message("Days between runs"): now.every,
            Message("Scope"): (now.depth, now.max_pages, now.include, now.exclude),
            Message("Paused"): now.paused,
        }
        states[source.id] = _State(now, news, parts)
    return states


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()[:12]


_READERS: dict[Subject, Callable[[Connection, Taxonomy, Collection[int]], dict[int, _State]]] = {
    Subject.FILING: _filings,
    Subject.CLASS: _classes,
    Subject.BRANCH: _branches,
    Subject.SOURCE: _sources,
}
