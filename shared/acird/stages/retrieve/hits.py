"""The found pages and the class tree, as the plain values of a `SearchResult`."""

from collections.abc import Sequence

from acird.method.knowledge.labels import Languages
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.page_phase import Candidate
from acird.method.search.query import Query
from acird.method.search.snippets import Highlighter
from acird.method.search.tree import Branch
from acird.method.text.languages import Language, get_language
from acird.results import moment
from acird.stages.retrieve.page_facts import FoundPages
from acird.stages.retrieve.twin_hits import choose_twins
from acird.storage.catalog.database import Connection
from acird.storage.catalog.listings import get_shown
from acird.storage.catalog.page_values import LinkState
from acird.urls import shown

Plain = dict[str, object]


class _Highlighters(dict[Language, Highlighter]):
    def __init__(self, query: Query) -> None:
        self._words, self._starts = [*query.words, *sorted(query.spellings)], query.starts
        self._literals = query.literals

    def __missing__(self, language: Language) -> Highlighter:
        made = self[language] = Highlighter(self._words, language, self._starts, self._literals)
        return made


def show_hits(
    db: Connection,
    pages: Sequence[Candidate],
    rows: FoundPages,
    query: Query,
    taxonomy: Taxonomy,
    languages: Languages,
) -> list[Plain]:
    highlighters, twins = _Highlighters(query), {}
    if with_twins := [page.id for page in pages if page.id in rows.with_twins]:
        twins = choose_twins(db, with_twins, query, highlighters[query.languages.likeliest])
    shown_ids = [twins[page.id].page_id if page.id in twins else page.id for page in pages]
    details = get_shown(db, shown_ids)
    hits: list[Plain] = []
    for page, shown_id in zip(pages, shown_ids, strict=True):
        # On PostgreSQL a page may go between two readings.
        if not (own := details.get(shown_id)):
            continue
        highlighter = highlighters[get_language(own.language)]
        snippet = highlighter.snippet(own.text)
        hits.append(
            {
                "id": shown_id,
                "url": shown(own.url),
                "title": own.title,
                "score": page.score,
                "snippet": snippet.text,
                "classes": taxonomy.paths(page.classes, languages),
                "tags": own.tag_lines.split("\n") if own.tag_lines else [],
                "saved": None if own.saved_at is None else moment(own.saved_at),
                "highlights": snippet.highlights,
                "title_highlights": highlighter.places(own.title),
                "found_by_class": page.found_by_class,
                "found_by_meaning": page.found_by_meaning,
                "why": {
                    "text": page.text,
                    "keywords": page.keywords,
                    "votes": page.votes,
                    "feedback": page.feedback,
                    "meaning": page.meaning,
                    "exact": page.exact,
                },
                "duplicates": twins[page.id].others if page.id in twins else [],
                "suspect": own.link == LinkState.SUSPECT,
                "dead": own.link == LinkState.DEAD,
            }
        )
    return hits


def show_branches(
    tree: Sequence[Branch], rows: FoundPages, taxonomy: Taxonomy, languages: Languages
) -> list[Plain]:
    languages = languages if taxonomy.languages else ()
    return [
        {
            "id": branch.class_id,
            "class": taxonomy.path(branch.class_id, languages),
            "name": taxonomy.name(branch.class_id, languages),
            "probability": min(1.0, branch.probability),
            "count": branch.count,
            "pages": [rows.links[page_id] for page_id in branch.page_ids],
            "children": branch.children
            and show_branches(branch.children, rows, taxonomy, languages),
        }
        for branch in tree
    ]
