"""File a source's pages by their addresses. A rule is a person's filing, and advice outranks it."""

import time
from collections.abc import Collection, Sequence

from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.placement import reindex_later, settle
from acird.stages.sources.patterns import matched_part, matches
from acird.storage.catalog.classes import get_successors
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, rejected_in, replace_filings
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.source_pages import sources_of
from acird.storage.catalog.sources import StoredRule, get_sources


def standing_rules(
    db: Connection, taxonomy: Taxonomy, rules: Sequence[StoredRule]
) -> list[StoredRule]:
    """Follow each rule's class to the one that took its pages. With none, the rule lapses."""
    gone = [rule.class_id for rule in rules if rule.class_id not in taxonomy]
    successors = get_successors(db, gone) if gone else {}
    followed = ((rule.pattern, successors.get(rule.class_id, rule.class_id)) for rule in rules)
    return [StoredRule(pattern, class_id) for pattern, class_id in followed if class_id]


def winning_patterns(address: str, patterns: Sequence[str]) -> set[str]:
    """Of the patterns that match, those that spell out the most of an address."""
    lengths = {each: len(each.replace("*", "")) for each in patterns if matches(address, each)}
    longest = max(lengths.values(), default=0)
    return {each for each, length in lengths.items() if length == longest}


def is_overruled(class_id: int | None, own: Sequence[Filing], taxonomy: Taxonomy) -> bool:
    """Whether people have kept a page out of a rule's class. With no id, the class is a new one."""
    if class_id is not None:
        if not taxonomy.lineage(class_id).isdisjoint(rejected_in(own)):
            return True
        if any(filing.is_by_people and filing.class_id == class_id for filing in own):
            return False
    advised = (f.class_id for f in own if f.source == FiledBy.EDITOR and not f.rejected)
    return any(map(taxonomy.is_learned, advised))


def file_by_rules(db: Connection, taxonomy: Taxonomy, page_ids: Collection[int]) -> set[int]:
    """Give these pages the filings of their sources' rules. Returns the pages that changed."""
    if not (source_ids := sources_of(db, page_ids)):
        return set()
    sources = {s.id: s for s in get_sources(db, {i for ids in source_ids.values() for i in ids})}
    rules = {i: standing_rules(db, taxonomy, each.settings.rules) for i, each in sources.items()}
    stored, changed = get_filings(db, source_ids), {}
    for page in get_pages(db, source_ids).values():
        # By class, who made the rule. A broken link or a sitemap is no page to file.
        wanted: dict[int, str] = {}
        for source in (sources[each] for each in source_ids[page.id] if page.content):
            patterns = [rule.pattern for rule in rules[source.id]]
            winning = winning_patterns(matched_part(source, page.url), patterns)
            wanted |= {r.class_id: source.who for r in rules[source.id] if r.pattern in winning}
        new = _with_rules(stored[page.id], wanted, taxonomy)
        if set(new) != set(stored[page.id]):
            changed[page.id] = new
    replace_filings(db, changed)
    return set(changed)


def refile_by_rules(db: Connection, taxonomy: Taxonomy, page_ids: Collection[int]) -> list[int]:
    """File pages that are already parsed, and let the index follow. Returns those that changed."""
    # Before the rules are read, so that the last to file a page goes by the last edit.
    lock_pages(db, page_ids)
    changed = file_by_rules(db, taxonomy, page_ids)
    moved = settle(db, taxonomy, changed, {})
    reindex_later(db, moved, Priority.BULK)
    return sorted(changed.union(moved))


def _with_rules(old: list[Filing], wanted: dict[int, str], taxonomy: Taxonomy) -> list[Filing]:
    own = {f.class_id: f for f in old if f.source != FiledBy.RULE or f.class_id in wanted}
    for class_id, who in wanted.items():
        is_free = class_id not in own or own[class_id].source == FiledBy.MODEL
        if is_free and not is_overruled(class_id, old, taxonomy):
            own[class_id] = Filing(class_id, FiledBy.RULE, False, who, time.time())
    return list(own.values())
