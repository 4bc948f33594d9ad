"""Browse and edit the lattice."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from acird.formats.records import Line
from acird.stages.curate import class_edits
from acird.stages.curate.class_edits import ClassChanges, Edit
from acird.stages.retrieve import lattice
from acird.stages.retrieve.lattice import ClassDetail, ClassSummary
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.parameters import ClassId, DryRun, Id, Limit, Offset
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(prefix="/classes", tags=["classes"])


class NewClass(BaseModel, extra="forbid"):
    path: str = Field(alias="class")
    description: Line = ""
    manual_only: bool = False
    inbox: bool = False


class Merge(BaseModel, extra="forbid"):
    into: str


@router.get("")
def list_classes(
    system: OpenSystem, _: Anyone, in_language: InLanguage, q: str = "", limit: Limit | None = None
) -> list[ClassSummary]:
    """List all classes; with `q`, those whose path, labels or notation hold its words, or its URI."""
    return in_language(lattice.list_classes(system.catalog, containing=q, limit=limit))


@router.post("", status_code=201)
def create_class(system: OpenSystem, _: Editor, new: NewClass) -> Edit:
    return class_edits.create_class(
        system,
        new.path,
        ClassChanges(
            description=new.description, manual_only=new.manual_only or new.inbox, inbox=new.inbox
        ),
    )


@router.get("/{class_id}")
def get_class(
    system: OpenSystem,
    _: Anyone,
    in_language: InLanguage,
    class_id: ClassId,
    limit: Limit = 50,
    offset: Offset = 0,
) -> ClassDetail:
    return in_language(lattice.class_detail(system.catalog, class_id, limit, offset))


@router.patch("/{class_id}")
def change_class(
    system: OpenSystem, _: Editor, class_id: Id, changes: ClassChanges, dry_run: DryRun = False
) -> Edit:
    return class_edits.change_class(system, class_id, changes, dry_run=dry_run)


@router.post("/{class_id}/merge")
def merge_class(
    system: OpenSystem, _: Editor, class_id: Id, merge: Merge, dry_run: DryRun = False
) -> Edit:
    return class_edits.merge_class(system, class_id, merge.into, dry_run=dry_run)


@router.delete("/{class_id}")
def delete_class(system: OpenSystem, _: Editor, class_id: Id, dry_run: DryRun = False) -> Edit:
    """Remove a class. Its pages and children go to its parent."""
    return class_edits.delete_class(system, class_id, dry_run=dry_run)
