"""The index's tokens for a page: its words, and those by which people know it and its twins."""

from collections.abc import Sequence

from acird.method.search.tokens import page_tokens
from acird.method.text.analyser import Analyser, Run
from acird.storage.catalog.page_values import Origin, StoredPage

# The text field and the title field.
Tokens = tuple[str, str]


def tokens_of(
    analyser: Analyser,
    page: StoredPage,
    runs: Sequence[Run],
    written: str,
    duplicates: Sequence[StoredPage] = (),
) -> Tokens:
    """`written` is the page's title and main text.

    Tags are added here and not to the stored runs, because they must not be learned.
    They often are the page's classes, and new pages come without them.
    """
    title, *rest = runs
    address = analyser.address_words(page.url)
    added: list[Run] = []
    if page.tags:
        added += analyser.analyse(text="\n\n".join(page.tags)).runs[1:]
    for twin in (each for each in duplicates if each.origin != Origin.FOUND):
        own_text = "\n\n".join([twin.description, *twin.tags])
        own_title, *own_rest = analyser.analyse(twin.given_title, own_text).runs
        title = title._replace(words=title.words + own_title.words)
        added += own_rest
        address = address + analyser.address_words(twin.url)
    # A few words seldom show their language, so they take the page's.
    rest += [run._replace(language=title.language) for run in added]
    return page_tokens([title, *rest], address, written)
