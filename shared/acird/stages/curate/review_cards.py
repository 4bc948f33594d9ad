"""All that an editor is shown in order to answer on one waiting page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from acird.messages import Message
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import decode_placement
from acird.method.search.snippets import Highlighter, Place
from acird.method.text.languages import get_language
from acird.results import ClassPaths, Result, Sentence
from acird.stages.curate.lookalikes import Lookalike
from acird.stages.curate.review import ReviewItem, review_items
from acird.stages.curate.review_hands import Turn
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.proposals import StoredProposal, open_proposals
from acird.storage.catalog.reviews import Reason

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# Chosen bounds: how much of a text is shown, and how much of that is seen without scrolling.
_TEXT_CHARACTERS = 3_000
_GLANCE_CHARACTERS = 400
# Of a page that could not be read, a less likely class is a guess. Set by judgement.
_LEAST_UNREAD_CONFIDENCE = 0.3
# A less likely class is not worth a person's glance. Set by judgement.
LEAST_OFFERED_CONFIDENCE = 0.01


class ProposalLink(Result):
    id: int
    name: str


class Card(Result):
    page: ReviewItem
    name: str
    text: str
    # Where the words that explain the first suggestion stand.
    marks: list[Place]
    title_marks: list[Place]
    # Whether those words come so late that the page's snippet is shown before its text.
    leads_with_snippet: bool
    # Why there is nothing of the page itself to judge by.
    unread: Sentence
    # The subjects that it is in now.
    subjects: ClassPaths
    lookalikes: list[Lookalike]
    # The class that a stranger's own words name. One of its kind may have created it by now.
    new_class: str | None
    has_new_class: bool
    proposal: ProposalLink | None


def cards_for(catalog: Catalog, embedder: "Embedder | None", turns: Sequence[Turn]) -> list[Card]:
    if not turns:
        return []
    by_page = {turn.page_id: turn for turn in turns}
    items = review_items(catalog, embedder, {turn.page_id: turn.reason for turn in turns})
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        rows, texts = get_pages(db, by_page), get_texts(db, by_page)
        proposals = open_proposals(db) if any(turn.new_class for turn in turns) else []
    return [
        _card(item, by_page[item.id], rows[item.id], texts.get(item.id, ""), taxonomy, proposals)
        for item in items
        if item.id in rows
    ]


def _card(
    item: ReviewItem,
    turn: Turn,
    page: StoredPage,
    text: str,
    taxonomy: Taxonomy,
    proposals: Sequence[StoredProposal],
) -> Card:
    unread = _why_unread(page, text)
    if unread and item.reason is not Reason.SPLIT:
        item = _without_guesses(item, page)
    elif item.measured and item.reason is not Reason.SPLIT:
        item = _without_long_shots(item)
    words = item.suggestions[0].terms if item.suggestions else []
    highlighter = Highlighter(words, get_language(page.language))
    shown_text = text[:_TEXT_CHARACTERS] + ("…" if len(text) > _TEXT_CHARACTERS else "")
    marks = highlighter.places(shown_text)
    is_marked_early = bool(marks) and marks[0][1] <= _GLANCE_CHARACTERS
    placed = [each for each in decode_placement(page.placement) if each in taxonomy]
    named = taxonomy.candidates(turn.new_class) if turn.new_class else []
    new_class = taxonomy.path(named[0]) if named else turn.new_class
    return Card(
        page=item,
        name=page.name,
        text=shown_text,
        marks=marks,
        title_marks=highlighter.places(item.title),
        leads_with_snippet=bool(words and item.highlights) and not is_marked_early,
        unread=unread,
        subjects=taxonomy.paths(filter(taxonomy.is_subject, placed)),
        lookalikes=turn.lookalikes,
        new_class=None if unread else new_class,
        has_new_class=bool(named),
        proposal=_proposal_with(page.id, proposals),
    )


def _why_unread(page: StoredPage, text: str) -> str:
    """The cause, for a wall, a failed fetch or an empty page. A bookmark's title alone is no fault."""
    if page.cause and not page.content:
        return page.cause
    was_fetched = bool(page.content) and not page.supplied
    if not text.strip() and (was_fetched or not page.title):
        return Message("the page has no text")
    return ""


def _without_guesses(item: ReviewItem, page: StoredPage) -> ReviewItem:
    """Keep only the suggestions that a person's own title or note makes likely."""
    likely = [
        each
        for each in item.suggestions
        if each.terms and each.confidence >= _LEAST_UNREAD_CONFIDENCE
    ]
    has_own_words = page.given_title or page.description
    return item.model_copy(update={"suggestions": likely if has_own_words else [], "similar": []})


def _without_long_shots(item: ReviewItem) -> ReviewItem:
    """Drop the classes that have next to no chance. A page that fits some class keeps its first."""
    likely = [each for each in item.suggestions if each.confidence >= LEAST_OFFERED_CONFIDENCE]
    if not likely and item.reason is not Reason.NO_CLASS:
        likely = item.suggestions[:1]
    return item.model_copy(update={"suggestions": likely})


def _proposal_with(page_id: int, proposals: Sequence[StoredProposal]) -> ProposalLink | None:
    found = (each for each in proposals if each.parent_id is None and page_id in each.page_ids)
    return next((ProposalLink(id=each.id, name=each.name) for each in found), None)
