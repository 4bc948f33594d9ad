"""The requests and answers of Annif's API, under its names."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from acird.formats.records import Content, Page
from acird.results import Result

# The only metadata that is read.
METADATA_FIELDS = ["title", "description"]
# As Annif's OpenAPI document states them.
_DEFAULT_LIMIT = 10
_LARGEST_LIMIT = 2**31 - 1
_BATCH_DOCUMENTS = 32
_CANDIDATE_LANGUAGES = 5


class Options(BaseModel):
    limit: int = Field(_DEFAULT_LIMIT, ge=0, le=_LARGEST_LIMIT)
    threshold: float = Field(0.0, ge=0, le=1)
    language: str = ""


class Text(BaseModel):
    text: str
    metadata: dict[str, str] = {}

    def as_page(self) -> Page:
        known = {name: self.metadata.get(name, "") for name in METADATA_FIELDS}
        return Page.read(known | {"text": self.text})


class Document(Text):
    document_id: Content | None = None


class Batch(BaseModel):
    documents: list[Document] = Field(max_length=_BATCH_DOCUMENTS)


class Subject(BaseModel):
    uri: str


class IndexedDocument(Text):
    text: str = ""
    subjects: list[Subject] = []


class TextAndLanguages(BaseModel):
    text: str
    languages: list[Annotated[str, Field(min_length=2, max_length=3)]] = Field(
        min_length=1, max_length=_CANDIDATE_LANGUAGES
    )


class Vocabulary(Result):
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool = True


class Project(Result):
    project_id: str
    name: str
    language: str
    backend: dict[str, str]
    vocab: Vocabulary
    vocab_language: str
    is_trained: bool
    modification_time: datetime | None
    metadata_fields: list[str] = METADATA_FIELDS


class Suggested(Result):
    uri: str
    label: str
    notation: str | None
    score: float


class Suggestions(Result):
    results: list[Suggested]


class DocumentSuggestions(Suggestions):
    document_id: str | None


class LanguageScore(Result):
    language: str | None
    score: float
