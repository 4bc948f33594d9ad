"""`make run`: crawl the sample site into a data folder of its own, search it, and serve it."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from deploy.local import ACIRD, environment_without_settings, free_port
from deploy.sample.site import sample_pages, serve_site


def main(data: Path, wanted_port: int) -> int:
    data.mkdir(parents=True, exist_ok=True)
    # The stored addresses name the site's port, so it must be the same next time.
    if not (noted := data / "site-port").exists():
        noted.write_text(str(free_port()))
    if free_port(site_port := int(noted.read_text())) != site_port:
        print(
            f"Port {site_port} is in use. Is the sample running? If not, delete {data}.",
            file=sys.stderr,
        )
        return 1
    own = {"ACIRD_DATA": str(data), "ACIRD_ALLOW_HOSTS": "127.0.0.1", "ACIRD_LOG_LEVEL": "warning"}
    environment = environment_without_settings() | own

    def acird(*arguments: str, given: str = "") -> None:
        print(f"\n$ acird {shlex.join(arguments)}", flush=True)
        # Only the sample site is crawled without a pause.
        unpaced = environment | {"ACIRD_HOST_DELAY": "0"}
        subprocess.run([ACIRD, *arguments], input=given.encode(), env=unpaced, check=True)

    with serve_site(site_port) as site:
        filed = (
            {"url": site + p.path, "classes": [p.filed_in]} for p in sample_pages() if p.filed_in
        )
        acird("import", "-", "--fetch", given="\n".join(map(json.dumps, filed)))
        acird("add", f"{site}/", "--depth", "1")
        acird("search", "apple", "--limit", "3")
        port = free_port(wanted_port)
        print(_next_steps(port, data), flush=True)
        with subprocess.Popen([ACIRD, "serve", "--port", str(port)], env=environment) as server:
            for each in (signal.SIGINT, signal.SIGTERM):
                signal.signal(each, lambda *_: server.terminate())
    return server.returncode


def _next_steps(port: int, data: Path) -> str:
    command = (
        f"ACIRD_DATA={shlex.quote(os.path.relpath(data))} {shlex.quote(os.path.relpath(ACIRD))}"
    )
    return f"""
What to try next (Ctrl-C stops):
  http://127.0.0.1:{port}/search?q=apple   one word, three senses; try 望遠鏡 too
  http://127.0.0.1:{port}/review           the pages that ACIRD asks you about
  {command} keywords Food/Tea
  {os.path.relpath(ACIRD)} import bookmarks.html   start a directory of your own
"""


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve(), int(sys.argv[2])))
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit(1)
