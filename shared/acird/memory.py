"""Tune a new process's memory use for speed."""

import gc


def settle_memory() -> None:
    """Turn garbage collection on, sparing it what imports have made, and keep freed memory."""
    gc.freeze()
    # Parsing makes many short-lived objects and few cycles, so Python's default collects too often.
    gc.set_threshold(20_000)
    gc.enable()
    # Once glibc has seen a block this large freed, it stops handing each page's memory back to
    # the kernel, only to fault it in again for the next.
    bytes(16_000_000)
