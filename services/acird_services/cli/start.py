"""The entry point."""

import gc


def start() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only costs time.
    gc.disable()
    from acird_services.cli.main import main

    settle_memory()
    main()


def settle_memory() -> None:
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    # Once glibc has seen a block this large freed, it stops handing each page's memory back to
    # the kernel, only to fault it in again for the next.
    bytes(16_000_000)
