"""Tokens and sessions."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from acird.storage.catalog import sessions, tokens
from acird.storage.catalog.sessions import Session
from acird.storage.catalog.tokens import Role, Token
from acird_services.gateway.access import Admin, OpenSystem

router = APIRouter(tags=["access"])


class NewToken(BaseModel, extra="forbid"):
    name: str = Field(examples=["desk"])
    role: Role = Role.READER


class CreatedToken(NewToken):
    token: str


@router.get("/tokens")
def list_tokens(system: OpenSystem, _: Admin) -> list[Token]:
    with system.catalog.read() as db:
        return tokens.list_tokens(db)


@router.post("/tokens", status_code=201)
def create_token(system: OpenSystem, _: Admin, new: NewToken, response: Response) -> CreatedToken:
    """Make a token. It is stored hashed, so only this answer holds it."""
    secret = system.catalog.write_shared(tokens.create_token, new.name, new.role)
    response.headers["Cache-Control"] = "no-store"
    return CreatedToken(name=new.name, role=new.role, token=secret)


@router.delete("/tokens/{name:path}", status_code=204)
def revoke_token(system: OpenSystem, _: Admin, name: str) -> None:
    """End a token, and the sessions opened with it."""
    system.catalog.write_shared(tokens.revoke_token, name)


@router.get("/sessions")
def list_sessions(system: OpenSystem, _: Admin) -> list[Session]:
    with system.catalog.read() as db:
        return sessions.list_sessions(db)


@router.delete("/sessions/{session_id}", status_code=204)
def end_session(system: OpenSystem, _: Admin, session_id: str) -> None:
    system.catalog.write_shared(sessions.end_session, session_id)
