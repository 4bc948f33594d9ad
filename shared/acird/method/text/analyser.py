"""One analysis of a page, shared by learning, indexing and snippets."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from acird.method.text.chinese import Segmenter
from acird.method.text.language_detection import language_of
from acird.method.text.languages import get_language
from acird.method.text.spans import Markup, Span, parse_html, read_html, read_text
from acird.method.text.tags import DEFAULT_TAGS, PLAIN_WEIGHT, SKIPPABLE, TagRule, TagTable
from acird.method.text.words import BLOCK_BREAK, BREAKS, WordSplitter

# Raise this when a change to `text` gives other terms: stored pages are then analysed again.
_CODE_VERSION = 2
_TITLE_CHARACTERS = 1_000
WEB_PREFIX = re.compile(r"^https?://(?:[^/@]*@)?(?:www\.)?", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?|jsp)(?=$|[?#])", re.IGNORECASE)


class Run(NamedTuple):
    """Words as written that share a weight. A word's position is its place across all runs."""

    weight: float
    words: list[str]
    # Side text is menus, footers and the like. Its runs come after those of the main text.
    is_side: bool = False
    # The code of the language whose stems and stop words apply; empty for the common ones.
    language: str = ""


@dataclass(frozen=True)
class Analysis:
    """`text` is the main text. The first of `runs` is always the title, even when it is empty."""

    title: str
    text: str
    runs: list[Run]
    language: str = ""
    tag_counts: dict[str, int] = field(default_factory=dict)


class Analyser:
    def __init__(self, tags: TagTable = DEFAULT_TAGS, term_base: Iterable[str] = ()) -> None:
        self.tags = tags
        self._term_base = tuple(term_base)
        self._splitter = WordSplitter(Segmenter(self._term_base))
        self.words = self._splitter.split
        # The term base is left out: a new term redoes only the pages that contain it.
        rules = sorted((tag, rule.kind.value, float(rule.weight)) for tag, rule in tags.items())
        self.version = f"{_CODE_VERSION}-{hashlib.sha256(repr(rules).encode()).hexdigest()[:8]}"

    def __reduce__(self) -> tuple[object, ...]:
        return _same_analyser, (tuple(self.tags.items()), self._term_base)

    def address_words(self, url: str) -> list[str]:
        """The words of a web address. Other identifiers are opaque and give none."""
        if not WEB_PREFIX.match(url):
            return []
        # No address comes again, so remembering them would only crowd words out.
        by_chunk = map(self._splitter.read, bare_address(url).split())
        return [word for words in by_chunk for word in words if word not in BREAKS]

    def analyse(self, title: str = "", text: str = "", html: str = "") -> Analysis:
        markup = read_html(parse_html(html), self.tags) if html else Markup()
        return self.analyse_markup(markup, title, text)

    def analyse_markup(self, markup: Markup, title: str = "", text: str = "") -> Analysis:
        """Analyse a page. A `title` that a person gave is shown, and the page's own still counts."""
        title = " ".join(title.split())
        titles = "\n".join(dict.fromkeys(filter(None, (title, markup.title))))
        title_rule = self.tags.get("title", SKIPPABLE)
        title_words = self.words(titles[:_TITLE_CHARACTERS]) if title_rule.is_read else []
        spans = [*markup.metadata, *markup.spans]
        if text:
            spans = [*read_text(text).spans, Span(PLAIN_WEIGHT, "\n"), *spans]
        body = "".join([span.text for span in spans]).strip()
        language = language_of(f"{titles} {body}", markup.language)
        rules = get_language(language).code
        runs = [Run(title_rule.weight, [*title_words, BLOCK_BREAK], False, rules)]
        for is_side, some in ((False, spans), (True, markup.side_spans)):
            for span in some:
                if words := self.words(span.text):
                    runs.append(Run(span.weight, words, is_side, rules))
        return Analysis(
            title=(title or markup.title)[:_TITLE_CHARACTERS],
            text=body,
            runs=runs,
            language=language,
            tag_counts=dict(markup.tag_counts),
        )


@lru_cache(maxsize=1)
def _same_analyser(tags: tuple[tuple[str, TagRule], ...], term_base: tuple[str, ...]) -> Analyser:
    """Unpickle an analyser. A process that is sent one again and again keeps the words it has met."""
    return Analyser(dict(tags), term_base)


def first_words(runs: Iterable[Run], count: int) -> list[Run]:
    """Cut runs off after so many words."""
    kept = []
    for run in runs:
        kept.append(run if len(run.words) <= count else run._replace(words=run.words[:count]))
        count -= len(run.words)
        if count <= 0:
            break
    return kept


def bare_address(url: str) -> str:
    return _PAGE_SUFFIX.sub("", unquote(WEB_PREFIX.sub("", url)))
