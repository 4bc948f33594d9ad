"""A directory's classes, from Python."""

from acird.formats.records import validated
from acird.results import check_window
from acird.runtime.system import System
from acird.stages.curate import class_edits
from acird.stages.curate.class_edits import ClassChanges, Edit
from acird.stages.retrieve import lattice
from acird.stages.retrieve.lattice import ClassDetail, ClassSummary


class Classes:
    """Show and edit classes, each named by its path. Filings follow every edit."""

    def __init__(self, system: System) -> None:
        self._system = system

    def list(self, containing: str = "") -> list[ClassSummary]:
        """List the classes by path; with `containing`, those that match, the best first."""
        return lattice.list_classes(self._system.catalog, containing=containing)

    def show(self, path: str, limit: int = 50, offset: int = 0) -> ClassDetail:
        """Describe a class, with its children and some of its pages."""
        check_window(limit, offset)
        return lattice.class_detail(self._system.catalog, self._id(path), limit, offset)

    def create(self, path: str, **fields: object) -> Edit:
        """Make a class and any missing ancestors. It takes the same fields as `edit`."""
        return class_edits.create_class(self._system, path, validated(ClassChanges, fields))

    def edit(self, path: str, *, dry_run: bool = False, **fields: object) -> Edit:
        """Change a class's `name`, `description`, `parents`, `labels`, `manual_only` or `inbox`."""
        changes = validated(ClassChanges, fields)
        return class_edits.change_class(self._system, self._id(path), changes, dry_run=dry_run)

    def merge(self, path: str, into: str, *, dry_run: bool = False) -> Edit:
        """Give a class's pages and children to another, and remove it."""
        return class_edits.merge_class(self._system, self._id(path), into, dry_run=dry_run)

    def delete(self, path: str, *, dry_run: bool = False) -> Edit:
        """Remove a class. Its pages and children go to its parent."""
        return class_edits.delete_class(self._system, self._id(path), dry_run=dry_run)

    def _id(self, path: str) -> int:
        return lattice.resolve_class(self._system.catalog, path)
