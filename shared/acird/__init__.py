"""ACIRD: a directory that files itself. `Directory` is the way in from Python."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from acird.directory import Directory

__all__ = ["Directory"]


def __getattr__(name: str) -> object:
    # Imported late, so that using one small module does not load them all.
    if name == "Directory":
        from acird.directory import Directory

        return Directory
    raise AttributeError(name)
