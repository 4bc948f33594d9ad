"""The routes of Annif's API. Its own OpenAPI document describes them."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from acird import limits
from acird.formats.records import validated
from acird.method.knowledge.labels import label_in
from acird.method.text.language_detection import language_shares
from acird.runtime.system import System
from acird.stages.ingest.bare_texts import FiledText, submit_filed_texts
from acird.stages.retrieve.classification import rank_classes
from acird_services.gateway.access import Anyone, Editor, OpenSystem, Reader
from acird_services.gateway.annif.messages import (
    Batch,
    DocumentSuggestions,
    IndexedDocument,
    LanguageScore,
    Options,
    Project,
    Suggested,
    Suggestions,
    Text,
    TextAndLanguages,
    Vocabulary,
)
from acird_services.gateway.annif.projects import describe_project, load_projects
from acird_services.gateway.annif.protocol import PREFIX

router = APIRouter(prefix=PREFIX, include_in_schema=False)


@router.get("/")
def show_info(_: Anyone) -> dict[str, str]:
    return {"title": "Annif REST API", "version": version("acird")}


@router.get("/vocabs")
def list_vocabularies(system: OpenSystem, _: Anyone) -> dict[str, list[Vocabulary]]:
    return {"vocabs": [load_projects(system.catalog).vocabulary]}


@router.get("/projects")
def list_projects(system: OpenSystem, _: Anyone) -> dict[str, list[Project]]:
    projects = load_projects(system.catalog)
    described = [describe_project(system.catalog, projects, i) for i in projects.label_languages]
    return {"projects": described}


@router.get("/projects/{project_id}")
def show_project(system: OpenSystem, _: Anyone, project_id: str) -> Project:
    return describe_project(system.catalog, load_projects(system.catalog), project_id)


async def _form_fields(request: Request) -> dict[str, object]:
    # FastAPI's own reading stops at 1 MB a field, which is less than a thesis.
    async with request.form(max_part_size=limits.REQUEST_BYTES) as form:
        return dict(form)


@router.post("/projects/{project_id}/suggest")
def suggest(
    system: OpenSystem,
    _: Reader,
    project_id: str,
    fields: Annotated[dict[str, object], Depends(_form_fields)],
) -> Suggestions:
    metadata = {
        name.removeprefix("metadata_"): value
        for name, value in fields.items()
        if name.startswith("metadata_")
    }
    text = validated(Text, fields | {"metadata": metadata})
    [results] = _suggested(system, project_id, [text], validated(Options, fields))
    return Suggestions(results=results)


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    system: OpenSystem,
    _: Reader,
    project_id: str,
    batch: Batch,
    options: Annotated[Options, Query()],
) -> list[DocumentSuggestions]:
    found = _suggested(system, project_id, batch.documents, options)
    return [
        DocumentSuggestions(results=results, document_id=document.document_id)
        for document, results in zip(batch.documents, found, strict=True)
    ]


@router.post("/projects/{project_id}/learn", status_code=204)
def learn(
    system: OpenSystem, caller: Editor, project_id: str, documents: list[IndexedDocument]
) -> None:
    load_projects(system.catalog).languages_for(project_id)
    texts = [
        FiledText(document.as_page(), [subject.uri for subject in document.subjects])
        for document in documents
    ]
    submit_filed_texts(system, texts, caller.name)


@router.post("/detect-language")
def detect_language(_: Reader, given: TextAndLanguages) -> dict[str, list[LanguageScore]]:
    shares = language_shares(given.text, given.languages)
    scores = [LanguageScore(language=language, score=share) for language, share in shares.items()]
    return {"results": sorted(scores, key=lambda each: -each.score)}


def _suggested(
    system: System, project_id: str, texts: Sequence[Text], options: Options
) -> list[list[Suggested]]:
    languages = load_projects(system.catalog).languages_for(project_id, options.language)
    pages = [text.as_page() for text in texts]
    return [
        [
            Suggested(
                uri=each.uri,
                label=label_in(each.labels, languages) or each.name,
                notation=each.code,
                score=confidence,
            )
            for each, confidence in ranked
            if confidence >= options.threshold
        ]
        for ranked in rank_classes(system.catalog, system.embedder, pages, options.limit)
    ]
