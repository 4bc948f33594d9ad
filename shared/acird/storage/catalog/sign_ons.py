"""What single sign-on stores: people's names, and the screens that they go back to."""

import time
from itertools import chain, count

from sqlalchemy import Connection, delete, or_, select

from acird.storage.catalog.access_tables import person_names, return_paths, tokens
from acird.storage.catalog.tables import advice, filings
from acird.storage.catalog.tokens import lock_holder_names

# Anyone can begin a sign-on, so only so many are remembered.
_MOST_RETURN_PATHS = 500


def claim_name(db: Connection, identity: str, name: str, account: str) -> str:
    """Give a person a name that is theirs alone. If theirs is taken, their account or a number follows it."""
    lock_holder_names(db)
    named = [name, f"{name} ({account})"] if account and account != name else [name]
    candidates = chain(named, (f"{name} ({number})" for number in count(2)))
    return next(each for each in candidates if _claim(db, identity, each))


def keep_return_path(db: Connection, state: str, path: str, seconds: int) -> None:
    now, columns = time.time(), return_paths.c
    newest = select(columns.state).order_by(columns.expires_at.desc()).limit(_MOST_RETURN_PATHS)
    db.execute(
        delete(return_paths).where(or_(columns.expires_at < now, columns.state.not_in(newest)))
    )
    db.execute(return_paths.insert(), {"state": state, "path": path, "expires_at": now + seconds})


def take_return_path(db: Connection, state: str) -> str:
    path = db.scalar(select(return_paths.c.path).filter_by(state=state))
    db.execute(delete(return_paths).filter_by(state=state))
    return path or "/"


def _claim(db: Connection, identity: str, name: str) -> bool:
    """Take a name unless it is another's, and tell whether it is now this person's."""
    if owner := db.scalar(select(person_names.c.identity).filter_by(name=name)):
        return bool(owner == identity)
    # History also names revoked tokens, and the users of the command line.
    for column in (tokens.c.name, advice.c.who, filings.c.who):
        if db.scalar(select(column).where(column == name).limit(1)):
            return False
    db.execute(person_names.insert(), {"name": name, "identity": identity})
    return True
