"""sessions: list and end the web app's sessions."""

from typing import Annotated

import typer

from acird.storage.catalog.sessions import end_session, list_sessions
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table
from acird_services.cli.parameters import AsJson

sessions = typer.Typer(no_args_is_help=True)


@sessions.command("list")
def list_open(as_json: AsJson = False) -> None:
    """Who is signed in, newest first."""
    with directory() as system, system.catalog.read() as db:
        found = list_sessions(db)
    rows = [
        (
            each.id,
            each.name,
            each.role,
            "token" if each.by_token else "sign-on",
            f"{each.created_at:%Y-%m-%d %H:%M}",
        )
        for each in found
    ]
    headings = ["Id", "Name", "Role", "By", "Since (UTC)"]
    show_table(found, headings, rows, "Nobody is signed in.", as_json=as_json)


@sessions.command()
def end(session_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Sign a browser out, at once."""
    with directory() as system:
        name = system.catalog.write_shared(end_session, session_id)
    show_result({"ended": session_id}, f"Ended a session of {name}.", as_json=as_json)
