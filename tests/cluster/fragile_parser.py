"""`acird`, except that parsing a page with the word below kills the process."""

import os
import signal

from acird.pipeline import reading
from acird_services.cli.main import main

POISON = "poisonous"


def parse_or_die(html, parse=reading.parse_html):
    if POISON in html:
        os.kill(os.getpid(), signal.SIGKILL)
    return parse(html)


if __name__ == "__main__":
    reading.parse_html = parse_or_die
    main()
