"""The processes of one browser: how much memory they hold, and their end."""

from contextlib import suppress

import psutil


class Processes:
    """A browser's processes, below the driver that Playwright starts for it.

    The driver ends the browser and removes its profile when the crawler ends, however it ends.
    """

    def __init__(self, browser_id: int) -> None:
        # Only this process's own descendants are looked at, so that no other is ever killed.
        for child in psutil.Process().children():
            for process in _descendants(child):
                if process.pid == browser_id:
                    self._driver, self._browser = child, process
                    return
        raise ProcessLookupError("its process cannot be found, and so cannot be held to limits")

    @property
    def are_running(self) -> bool:
        return _is_running(self._driver) and _is_running(self._browser)

    def memory(self) -> int:
        """The resident bytes of them all. A page's messages can fill the driver too."""
        own = most_shared = 0
        for process in (self._driver, *_descendants(self._driver)):
            with suppress(psutil.Error):
                memory = process.memory_info()
                # Each maps the same large program, which is counted once. Only Linux tells of that.
                shared = getattr(memory, "shared", 0)
                own, most_shared = own + memory.rss - shared, max(most_shared, shared)
        return own + most_shared

    def kill(self) -> None:
        for process in (self._browser, *_descendants(self._browser)):
            with suppress(psutil.Error):
                process.kill()


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
