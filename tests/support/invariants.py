"""What must be true of a catalog once its jobs are done, however its writers were interleaved."""

from acird.runtime.placement import settle
from acird.storage.catalog.selections import visible_ids

_POINTERS = " UNION ".join(
    f"SELECT {name} FROM pages WHERE {name} != ''"
    for name in ("content", "doubted_content", "former_content")
)
# Each finds the rows that break a rule.
_BREACHES = {
    "a content is missing": f"{_POINTERS} EXCEPT SELECT digest FROM contents",
    "a content is unused": f"SELECT digest FROM contents WHERE digest NOT IN ({_POINTERS})",
    "twins do not show as one": """
        SELECT twin_key FROM pages WHERE twin_key != '' GROUP BY twin_key
        HAVING count(*) FILTER (WHERE visible) != 1
            OR count(DISTINCT coalesce(duplicate_of, id)) != 1""",
    "a page hides behind one that is not its twin": """
        SELECT own.id FROM pages own LEFT JOIN pages shown ON shown.id = own.duplicate_of
        WHERE own.duplicate_of IS NOT NULL
            AND NOT coalesce(shown.visible AND shown.twin_key = own.twin_key, false)""",
    "a page is wrong about having twins": """
        SELECT id FROM pages
        WHERE has_twins != (id IN (SELECT coalesce(duplicate_of, 0) FROM pages))""",
    "the index is behind": "SELECT id FROM pages WHERE visible != indexed",
    "a fetch waits for a page that is gone": """
        SELECT subject FROM jobs WHERE kind = 'fetch'
            AND subject NOT IN (SELECT id FROM pages WHERE deleted_at IS NULL)""",
    "a source has two runs under way": """
        SELECT source_id FROM runs WHERE ended_at IS NULL GROUP BY source_id HAVING count(*) > 1""",
    "a job crashed": "SELECT queue FROM job_counts WHERE outcome = 'internal-error'",
}


def breaches(catalog):
    """The rules that are broken, each with some of the rows that break it."""
    with catalog.write() as db:
        found = {rule: db.exec_driver_sql(query).all() for rule, query in _BREACHES.items()}
        misplaced = settle(db, catalog.current(db).taxonomy, visible_ids(db), {})
        found["a page is not where its filings put it"] = misplaced
        db.rollback()
    return {rule: rows[:5] for rule, rows in found.items() if rows}
