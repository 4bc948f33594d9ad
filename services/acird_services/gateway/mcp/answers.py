"""Cut the stages' results down to what an assistant needs, since it pays for every word."""

from collections.abc import Sequence, Set
from typing import Any

from acird.method.search.results import SearchResult
from acird.results import Result
from acird.stages.curate.pages import PageDetail
from acird.stages.retrieve.lattice import ClassDetail, ClassSummary

Answer = dict[str, Any]
LIST_ITEMS = 50
_CHARACTERS = 1_000
_PAGE_KEYS = set("id url title description tags saved language classes state why link".split())
_HIT_DETAILS = {"highlights", "title_highlights", "why", "duplicates"}


def of_search(result: SearchResult) -> Answer:
    return bounded(result, leaving_out={"pages", "classes"}) | {
        "pages": [bounded(hit, leaving_out=_HIT_DETAILS) for hit in result.pages],
        "classes": [bounded(each, only={"path", "count"}) for each in result.classes[:LIST_ITEMS]],
    }


def of_page(page: PageDetail) -> Answer:
    return bounded(page, only=_PAGE_KEYS)


def of_class(shown: ClassDetail) -> Answer:
    return bounded(shown, only={"path", "description", "uri", "count", "own_count", "pages"})


def of_classes(classes: Sequence[ClassSummary], window: slice) -> Answer:
    listed = [bounded(each, only={"path", "count", "child_count"}) for each in classes[window]]
    return {"class_count": len(classes), "classes": listed}


def bounded(
    result: Result, only: Set[str] | None = None, leaving_out: Set[str] = frozenset()
) -> Answer:
    """Give some of a result's fields as JSON, with long strings and lists cut short."""
    fields = set(only or type(result).model_fields) - set(leaving_out)
    answer: Answer = _cut(result.model_dump(mode="json", include=fields))
    return answer


def _cut(value: object) -> Any:
    match value:
        case str() if len(value) > _CHARACTERS:
            return value[:_CHARACTERS] + "…"
        case list():
            return [_cut(each) for each in value[:LIST_ITEMS]]
        case dict():
            # Half an address would lead somewhere else.
            return {key: each if key == "url" else _cut(each) for key, each in value.items()}
    return value
