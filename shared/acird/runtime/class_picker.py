"""Keep one class picker for as long as the lattice stays the same."""

from acird.method.knowledge.picker import ClassPicker
from acird.storage.catalog.database import Catalog, Current


def class_picker(catalog: Catalog, current: Current) -> ClassPicker:
    stamp = current.state.classes_stamp
    return catalog.cache.get("class picker", stamp, lambda: ClassPicker(current.taxonomy))
