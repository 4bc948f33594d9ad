"""What the index is told of pages, from what the catalog holds."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from acird.method.search.engine import LAST_REVISION, IndexedPage, decode_placement
from acird.method.search.filters import DEAD_MARK, UNFILED_MARK, page_marks
from acird.method.text.analyser import Analyser, Run
from acird.runtime.page_tokens import Tokens, tokens_of
from acird.storage.catalog.analyses import get_doubted_runs, get_runs, get_texts, sized_batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.page_parts import decode_runs
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.trash import get_deleted
from acird.storage.catalog.twins import get_duplicates


def indexed_pages(
    pages: Collection[StoredPage],
    tokens: Mapping[int, Tokens],
    duplicates: Mapping[int, Sequence[StoredPage]],
) -> list[IndexedPage]:
    """A page that is not visible is given as a removal."""
    indexed = []
    for page in pages:
        if page.visible and page.id in tokens:
            twins = duplicates.get(page.id, ())
            classes = decode_placement(page.placement)
            marks = [mark for each in (page, *twins) for mark in marks_of(each)]
            distinct = tuple(dict.fromkeys(marks if classes else [*marks, UNFILED_MARK]))
            saved = int(max(each.saved for each in (page, *twins)))
            indexed.append(
                IndexedPage(page.id, page.revision, *tokens[page.id], distinct, saved, classes)
            )
        else:
            indexed.append(IndexedPage(page.id, page.revision, None))
    return indexed


def marks_of(page: StoredPage) -> list[str]:
    marks = page_marks(page.url, page.site, page.language, page.tags, page.file_type)
    return [*marks, DEAD_MARK] if page.link == LinkState.DEAD else marks


def from_catalog(catalog: Catalog, page_ids: Sequence[int]) -> Iterator[list[IndexedPage]]:
    """These pages as they are stored now, a few at a time."""
    with catalog.read() as db:
        analyser = catalog.current(db).analyser
        groups = list(sized_batches(db, page_ids))
    for ids in groups:
        with catalog.read(snapshot=True) as db:
            indexed = _stored(db, analyser, ids)
        yield indexed


def _stored(db: Connection, analyser: Analyser, ids: list[int]) -> list[IndexedPage]:
    pages = get_pages(db, ids)
    if missing := set(ids) - pages.keys():
        pages |= get_deleted(db, missing)
    visible = [page.id for page in pages.values() if page.visible]
    duplicates = get_duplicates(db, [each for each in visible if pages[each].has_twins])
    doubted = get_doubted_runs(db, [each for each in visible if pages[each].doubted_content])
    texts, tokens = get_texts(db, visible), {}
    for page_id, encoded in get_runs(db, visible).items():
        runs = decode_runs(encoded)
        if page_id in doubted:
            runs += decode_runs(doubted[page_id])
        if page_id in duplicates:
            runs += _added_words(db, pages[page_id], runs, duplicates[page_id])
        page, twins = pages[page_id], duplicates.get(page_id, ())
        tokens[page_id] = tokens_of(analyser, page, runs, f"{page.title}\n{texts[page_id]}", twins)
    purged = [IndexedPage(each, LAST_REVISION, None) for each in ids if each not in pages]
    return indexed_pages(pages.values(), tokens, duplicates) + purged


def _added_words(
    db: Connection, page: StoredPage, runs: Sequence[Run], duplicates: Sequence[StoredPage]
) -> list[Run]:
    """The few words by which the copies that name a page as canonical differ from it."""
    copies = [each.id for each in duplicates if each.text_digest != page.text_digest]
    if not copies:
        return []
    known, added = {word for run in runs for word in run.words}, []
    for encoded in get_runs(db, copies).values():
        for run in decode_runs(encoded):
            if words := [word for word in run.words if word not in known]:
                known.update(words)
                added.append(run._replace(words=words))
    return added
