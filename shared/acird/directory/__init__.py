"""The Python API: `Directory`, and the types of what it returns."""

from acird.directory.directory import Directory
from acird.method.evaluation.report import Report
from acird.method.search.results import SearchResult
from acird.stages.curate.advice import Advice
from acird.stages.curate.class_edits import Edit
from acird.stages.curate.keywords import ClassKeyword
from acird.stages.curate.pages import PageDetail
from acird.stages.curate.review import ReviewQueue
from acird.stages.ingest.imports import ImportReport
from acird.stages.ingest.submissions import Submission
from acird.stages.learn.versions import ModelVersion
from acird.stages.operate.monitor import Status
from acird.stages.retrieve.classification import Classification
from acird.stages.retrieve.lattice import ClassDetail, ClassSummary
from acird.stages.sources.edits import Removal
from acird.stages.sources.reports import RunReport, Source

__all__ = [
    "Advice",
    "ClassDetail",
    "ClassKeyword",
    "ClassSummary",
    "Classification",
    "Directory",
    "Edit",
    "ImportReport",
    "ModelVersion",
    "PageDetail",
    "Removal",
    "Report",
    "ReviewQueue",
    "RunReport",
    "SearchResult",
    "Source",
    "Status",
    "Submission",
]
