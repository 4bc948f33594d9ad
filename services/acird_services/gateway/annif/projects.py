"""The directory as Annif's projects: `acird`, and one such as `acird-fi` for each language of labels."""

from dataclasses import dataclass

from acird.errors import InputError, NotFoundError
from acird.method.knowledge.labels import NO_LANGUAGE, Languages, language_tags
from acird.stages.learn.versions import active_model
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.page_marks import commonest_language
from acird_services.gateway.annif.messages import Project, Vocabulary

_ID = "acird"


@dataclass(frozen=True)
class Projects:
    """`label_languages` has each project's id. Only `acird` has none, and shows the own names."""

    label_languages: dict[str, Languages]
    page_language: str
    vocabulary: Vocabulary

    def languages_for(self, project_id: str, asked: str = "") -> Languages:
        """The language in which to label suggestions: the one asked for, or else the project's."""
        if project_id not in self.label_languages:
            known = ", ".join(self.label_languages)
            raise NotFoundError("there is no project {0}; there is {1}", project_id[:100], known)
        wanted = language_tags([asked])
        if not set(wanted) <= set(self.vocabulary.languages):
            known = ", ".join(self.vocabulary.languages)
            raise InputError("the vocabulary has no labels in {0}, only in {1}", asked[:100], known)
        return wanted or self.label_languages[project_id]


def load_projects(catalog: Catalog) -> Projects:
    with catalog.read() as db:
        current = catalog.current(db)
        state, taxonomy = current.state, current.taxonomy
        stamps = (state.model, state.lexicon_stamp)
        commonest = catalog.cache.get("commonest language", stamps, lambda: commonest_language(db))
    page_language = commonest.partition("-")[0] or "en"
    labelled = sorted(taxonomy.languages - {NO_LANGUAGE})
    return Projects(
        label_languages={_ID: (), **{f"{_ID}-{each}": (each,) for each in labelled}},
        page_language=page_language,
        vocabulary=Vocabulary(
            vocab_id=_ID, languages=sorted({page_language, *labelled}), size=len(taxonomy)
        ),
    )


def describe_project(catalog: Catalog, projects: Projects, project_id: str) -> Project:
    model, labelled = active_model(catalog), projects.languages_for(project_id)
    language = labelled[0] if labelled else projects.page_language
    return Project(
        project_id=project_id,
        name=f"ACIRD ({language})" if labelled else "ACIRD",
        language=language,
        backend={"backend_id": _ID},
        vocab=projects.vocabulary,
        vocab_language=language,
        is_trained=bool(model and model.classes),
        modification_time=model.published_at if model else None,
    )
