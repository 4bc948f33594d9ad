"""Analyse pages that are only shown to the model, under the cap on memory and time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NoReturn, TypeVar

from acird.errors import InputError
from acird.formats import cap
from acird.formats.records import Page
from acird.messages import Message
from acird.method.text.analyser import Analyser, Analysis, first_words

GivenPage = TypeVar("GivenPage", bound=Page)
OnRefusal = Callable[[InputError], object]
# More than an embedding reads.
_LEAD_CHARACTERS = 20_000


def raise_refusal(error: InputError) -> NoReturn:
    raise error


def start_analysing() -> None:
    """Get ready to read a file and for `analyse_given`, while the caller loads its model."""
    cap.start_early("acird.formats.readers", __name__)


def analyse_given(
    analyser: Analyser, pages: Iterable[GivenPage], on_refusal: OnRefusal
) -> Iterator[tuple[GivenPage, Analysis]]:
    """Yield each page with the analysis of its beginning, which is all that a model reads."""
    from acird.method.knowledge.corpus import LEARNED_WORDS

    for page, analysis in cap.each(partial(_analyse, analyser, LEARNED_WORDS), pages):
        if isinstance(analysis, InputError):
            name = page.url or page.title[:80] or Message("the page")
            on_refusal(type(analysis)(Message("{0}: {1}", name, analysis)))
        else:
            yield page, analysis


def _analyse(analyser: Analyser, most_words: int, page: Page) -> Analysis:
    text = "\n\n".join(filter(None, (page.description, page.text)))
    analysis = analyser.analyse(page.title, text, page.html or "")
    runs = first_words(analysis.runs, most_words)
    return replace(analysis, runs=runs, text=analysis.text[:_LEAD_CHARACTERS])
