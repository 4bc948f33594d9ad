"""The entry point."""

import gc

from acird_services.cli.memory import settle_memory


def start() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only costs time.
    gc.disable()
    from acird_services.cli.main import main

    settle_memory()
    main()
