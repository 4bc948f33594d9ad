"""Follow a long sitemap or feed in parts, so that other writers get their turns between them."""

from dataclasses import replace

from acird.stages.parse.frontier import Visited, follow_listing
from acird.stages.parse.page_reader import Reading
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.submissions import get_frontiers

# Storing this many takes about a quarter of a second.
ENTRIES_AT_ONCE = 2_000


def follow_early_parts(catalog: Catalog, job: Job, reading: Reading) -> Reading:
    """Follow all but a listing's last part, and return the reading with only that part left.

    The download stays until the last part is stored. So after a kill the job starts again,
    and passes over the entries that the submission already has.
    """
    listing = reading.listing
    if not (listing and listing.entries):
        return reading
    parts = batches(listing.entries, ENTRIES_AT_ONCE)
    *early, last = (replace(reading, listing=replace(listing, entries=part)) for part in parts)
    for part in early:
        if not catalog.write_shared(_follow_part, job, part):
            return reading
        catalog.give_way()
    return last


def _follow_part(db: Connection, job: Job, part: Reading) -> bool:
    """Returns whether the listing is still to be followed."""
    is_held = leases.still_held(db, [job], unchanged=True)
    frontiers = get_frontiers(db, [job.subject])
    if jobs.open_subjects(db, Kind.FETCH, [job.subject]) or not (frontiers and is_held):
        return False
    page = get_pages(db, [job.subject])[job.subject]
    page = page._replace(final_url=part.changes["final_url"])
    for frontier in frontiers:
        follow_listing(db, Visited(frontier, page, part), is_last=False)
    return True
