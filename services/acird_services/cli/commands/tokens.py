"""token: create, list and revoke access tokens."""

from typing import Annotated

import typer

from acird.storage.catalog import tokens
from acird.storage.catalog.tokens import Role
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table
from acird_services.cli.parameters import AsJson

token = typer.Typer(no_args_is_help=True)


@token.command()
def create(
    name: str,
    role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.READER,
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is stored hashed, so this is the only time that it is shown."""
    with directory() as system:
        secret = system.catalog.write_shared(tokens.create_token, name, role)
    show_result({"name": name, "role": role, "token": secret}, secret, as_json=as_json)


@token.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """Names and roles."""
    with directory() as system, system.catalog.read() as db:
        found = tokens.list_tokens(db)
    rows = [(each.name, each.role, f"{each.created_at:%Y-%m-%d}") for each in found]
    show_table(found, ["Name", "Role", "Created"], rows, "There are no tokens.", as_json=as_json)


@token.command()
def revoke(name: str, as_json: AsJson = False) -> None:
    """End a token, and the browser sessions opened with it."""
    with directory() as system:
        system.catalog.write_shared(tokens.revoke_token, name)
    show_result({"revoked": name}, f"Revoked {name}.", as_json=as_json)
