"""Show what rules would file among a source's pages, and change nothing."""

from collections.abc import Sequence

from pydantic import Field

from acird.results import PageLink, Result
from acird.runtime.page_links import link_to
from acird.stages.sources.patterns import matched_part
from acird.stages.sources.rules import is_overruled, winning_patterns
from acird.stages.sources.settings import Rule
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.source_pages import page_ids_of
from acird.storage.catalog.sources import get_source

_EXAMPLES = 10


class RuleEffect(Rule):
    is_new_class: bool
    pages: int = Field(0, description="The pages that it files")
    overruled: int = Field(0, description="Those that it matches, but editors have filed otherwise")
    examples: list[PageLink] = []


class RulePreview(Result):
    rules: list[RuleEffect]
    uncovered: int = Field(
        description="The pages that no rule matches, which are left to the model"
    )


def preview_rules(catalog: Catalog, source_id: int, rules: Sequence[Rule]) -> RulePreview:
    """Try these rules, in place of the source's own, on the pages that it has now."""
    patterns, uncovered = [rule.pattern for rule in rules], 0
    with catalog.read(snapshot=True) as db:
        source, taxonomy = get_source(db, source_id), catalog.current(db).taxonomy
        class_ids = {rule.path: taxonomy.find(rule.path) for rule in rules}
        effects = [RuleEffect(**dict(r), is_new_class=class_ids[r.path] is None) for r in rules]
        for ids in batches(page_ids_of(db, source_id)):
            filings = get_filings(db, ids)
            for page in (each for each in get_pages(db, ids).values() if each.content):
                winning = winning_patterns(matched_part(source, page.url), patterns)
                uncovered += not winning
                for effect in (each for each in effects if each.pattern in winning):
                    if is_overruled(class_ids[effect.path], filings[page.id], taxonomy):
                        effect.overruled += 1
                        continue
                    effect.pages += 1
                    if len(effect.examples) < _EXAMPLES:
                        effect.examples.append(link_to(page))
    return RulePreview(rules=effects, uncovered=uncovered)
