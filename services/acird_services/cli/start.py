"""The entry point."""

import gc


def start() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only costs time.
    gc.disable()
    from acird_services.cli.main import main

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    main()
