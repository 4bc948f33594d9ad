"""Why a fetch failed, what that says about the link, and when to try again."""

from dataclasses import dataclass

from acird.storage.catalog.page_values import LinkState

# Pauses in seconds. A person waits out SOON; PATIENTLY also outlasts an outage of some hours.
NEVER: tuple[float, ...] = ()
SOON = (1.0, 4.0)
PATIENTLY = (1.0, 4.0, 600.0, 3_600.0, 6 * 3_600.0)


@dataclass
class FetchError(Exception):
    """A fetch that failed. `retries` are the pauses before each further attempt."""

    code: str
    message: str
    link: LinkState = LinkState.UNREACHABLE
    retries: tuple[float, ...] = NEVER
    # The host that asked for a pause, if one did. A redirect may have led to it.
    paused_host: str = ""

    def __str__(self) -> str:
        return self.message


@dataclass
class BusyError(Exception):
    """The job cannot go on for some seconds, so it should wait in the catalog, untried."""

    seconds: float
    paused_host: str = ""
