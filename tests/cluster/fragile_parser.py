"""`acird`, except that parsing a page with the word below kills the process."""

import os
import signal

from acird.stages.parse import page_reader
from acird_services.cli.main import main

POISON = "poisonous"


def parse_or_die(html, parse=page_reader.parse_html):
    if POISON in html:
        os.kill(os.getpid(), signal.SIGKILL)
    return parse(html)


if __name__ == "__main__":
    page_reader.parse_html = parse_or_die
    main()
