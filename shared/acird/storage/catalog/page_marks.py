"""The tags, sites and languages of all searchable pages."""

from sqlalchemy import Connection, func, select, true

from acird.storage.catalog.tables import is_set, pages

_SHOWN = pages.alias("shown")


def all_tag_lines(db: Connection) -> str:
    """Every visible page's tags, a line each. One long text is read far faster than many rows."""
    joined = select(func.aggregate_strings(pages.c.tag_lines, "\n"))
    return db.scalar(joined.where(pages.c.visible == true(), is_set(pages.c.tag_lines))) or ""


def duplicates_tag_lines(db: Connection) -> tuple[tuple[int, str, str], ...]:
    """For each duplicate with tags: the page that is shown for it, that page's tags, and its own."""
    query = (
        select(_SHOWN.c.id, _SHOWN.c.tag_lines, pages.c.tag_lines)
        .join_from(pages, _SHOWN, _SHOWN.c.id == pages.c.duplicate_of)
        .where(pages.c.duplicate_of.is_not(None), pages.c.deleted_at.is_(None))
        .where(is_set(pages.c.tag_lines), _SHOWN.c.visible)
    )
    return tuple((page_id, shown, own) for page_id, shown, own in db.execute(query))


def count_sites(db: Connection) -> dict[str, int]:
    query = select(pages.c.site, func.count()).where(pages.c.visible, is_set(pages.c.site))
    return dict(db.execute(query.group_by(pages.c.site)).all())


def count_languages(db: Connection) -> dict[str, int]:
    """How many visible pages are in each language, the commonest first."""
    spoken = select(pages.c.language, func.count()).where(pages.c.visible, is_set(pages.c.language))
    commonest_first = func.count().desc(), pages.c.language
    return dict(db.execute(spoken.group_by(pages.c.language).order_by(*commonest_first)).all())


def commonest_language(db: Connection) -> str:
    """The language of the most pages; empty while none has one."""
    return next(iter(count_languages(db)), "")
