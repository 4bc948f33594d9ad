"""Keywords, the thesaurus, the term base, tag weights and models."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from acird.errors import NotFoundError
from acird.method.evaluation.report import Report
from acird.method.knowledge.keywords import Method
from acird.method.text.tags import TagKind
from acird.stages.curate import keywords
from acird.stages.curate.keywords import (
    ClassKeyword,
    GraphFormat,
    KeywordAction,
    Sense,
    TermNetwork,
)
from acird.stages.learn import versions
from acird.stages.learn.promise import Promise, promise
from acird.stages.learn.versions import Comparison, ModelVersion
from acird.stages.operate import preferences
from acird.stages.operate.preferences import TagWeight, TermEntry
from acird_services.gateway.access import Admin, Anyone, Editor, OpenSystem, Reader
from acird_services.gateway.parameters import ClassId, Id
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(tags=["knowledge"])
_GRAPH_TYPES = {
    GraphFormat.GRAPHML: "application/graphml+xml",
    GraphFormat.DOT: "text/vnd.graphviz",
}


class NewKeywordAdvice(BaseModel, extra="forbid"):
    term: str
    action: KeywordAction


class TermChanges(BaseModel, extra="forbid"):
    add: list[str] = Field([], max_length=10_000)
    ban: list[str] = Field([], max_length=10_000)


class TagChange(BaseModel, extra="forbid"):
    """A tag's new kind or weight. With neither, the tag goes back to its default."""

    kind: TagKind | None = None
    weight: float | None = None


class Target(BaseModel, extra="forbid"):
    target_precision: float


@router.get("/classes/{class_id}/keywords")
def get_keywords(
    system: OpenSystem, _: Anyone, class_id: ClassId, method: Method = Method.DEFAULT
) -> list[ClassKeyword]:
    return keywords.class_keywords(system.catalog, class_id, method)


@router.post("/classes/{class_id}/keywords")
def advise_on_keyword(
    system: OpenSystem, caller: Editor, class_id: Id, advice: NewKeywordAdvice
) -> list[ClassKeyword]:
    keywords.advise_keyword(
        system.catalog, system.settings, class_id, advice.term, advice.action, caller.name
    )
    return keywords.class_keywords(system.catalog, class_id)


@router.get("/classes/{class_id}/network")
def get_network(
    system: OpenSystem, _: Anyone, in_language: InLanguage, class_id: ClassId
) -> TermNetwork:
    return in_language(keywords.term_network(system.catalog, class_id))


@router.get("/classes/{class_id}/network.{form}", response_class=Response)
def export_network(system: OpenSystem, _: Anyone, class_id: ClassId, form: GraphFormat) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="class-{class_id}.{form}"'}
    return Response(
        keywords.term_network(system.catalog, class_id).written_as(form),
        200,
        headers,
        _GRAPH_TYPES[form],
    )


@router.get("/related")
def related_terms(system: OpenSystem, _: Anyone, in_language: InLanguage, word: str) -> list[Sense]:
    return in_language(keywords.related_terms(system.catalog, system.index, word))


@router.get("/terms")
def list_terms(system: OpenSystem, _: Editor) -> list[TermEntry]:
    return preferences.list_terms(system.catalog)


@router.post("/terms")
def change_terms(system: OpenSystem, _: Editor, changes: TermChanges) -> list[TermEntry]:
    preferences.change_terms(system.catalog, changes.add, changes.ban)
    return preferences.list_terms(system.catalog)


@router.get("/tags")
def list_tags(system: OpenSystem, _: Reader) -> list[TagWeight]:
    return preferences.list_tags(system.catalog)


@router.put("/tags/{tag}")
def set_tag(system: OpenSystem, _: Admin, tag: str, change: TagChange) -> list[TagWeight]:
    preferences.set_tag(system.catalog, tag, change.kind, change.weight)
    return preferences.list_tags(system.catalog)


@router.get("/target")
def get_target(system: OpenSystem, _: Reader) -> Target:
    return Target(target_precision=preferences.target_precision(system.catalog))


@router.put("/target")
def set_target(system: OpenSystem, _: Admin, target: Target) -> Target:
    preferences.set_target_precision(system.catalog, system.settings, target.target_precision)
    return target


@router.get("/quality")
def get_quality(system: OpenSystem, _: Reader, in_language: InLanguage) -> Report:
    """Report how the serving model did on filed pages while they were held out."""
    if report := versions.held_out_report(system.catalog):
        return in_language(report)
    raise NotFoundError("there is no model with held-out pages yet")


@router.get("/precision")
def get_precision(system: OpenSystem, _: Reader) -> Promise:
    """Report the audited precision of automatic filings, and the share of pages that fit no class."""
    return promise(system.catalog)


@router.get("/models")
def list_models(system: OpenSystem, _: Reader) -> list[ModelVersion]:
    return versions.list_models(system.catalog)


@router.post("/models", status_code=202, response_class=Response)
def learn(system: OpenSystem, _: Editor) -> None:
    """Learn now, without waiting for changes to pause."""
    versions.ask_to_learn(system.catalog, system.broker)


@router.get("/models/{before}/compare/{after}")
def compare_models(system: OpenSystem, _: Reader, before: Id, after: Id) -> Comparison:
    return versions.compare_models(system.catalog, before, after)


@router.post("/models/{version}/activate")
def roll_back(system: OpenSystem, _: Admin, version: Id) -> ModelVersion:
    return versions.roll_back(system.catalog, system.broker, version)
