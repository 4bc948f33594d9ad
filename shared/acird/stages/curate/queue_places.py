"""Put pages back where they stood in the review queue, once an answer or a skip is undone."""

from collections.abc import Collection, Mapping

from acird.storage.catalog.database import Catalog
from acird.storage.catalog.reviews import (
    QueuePlace,
    get_queue_places,
    restore_queue_places,
    unskip_reviews,
)


def places_of(catalog: Catalog, page_ids: Collection[int]) -> list[QueuePlace]:
    with catalog.read() as db:
        return get_queue_places(db, page_ids)


def put_back(catalog: Catalog, places: Collection[QueuePlace]) -> None:
    """Undoing advice lists a page as merely unfiled. This gives it its reason and its turn again."""
    catalog.write_shared(restore_queue_places, places)


def unskip(catalog: Catalog, skipped_before: Mapping[int, float]) -> None:
    catalog.write_shared(unskip_reviews, skipped_before)
