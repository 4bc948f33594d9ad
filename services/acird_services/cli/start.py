"""The entry point."""

import gc


def start() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only costs time.
    # `settle_memory` turns it on again once the command's code is loaded.
    gc.disable()
    from acird_services.cli.main import main

    main()
