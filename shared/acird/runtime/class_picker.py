"""Keep one class picker, and bring it up to date with the lattice."""

from acird.method.knowledge.picker import ClassPicker
from acird.storage.catalog.database import Catalog, Current


def class_picker(catalog: Catalog, current: Current) -> ClassPicker:
    def renewed(earlier: ClassPicker | None) -> ClassPicker:
        return ClassPicker(current.taxonomy, earlier)

    return catalog.cache.renew("class picker", renewed)
