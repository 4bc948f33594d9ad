"""Proposed classes."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from acird.stages.curate import proposals
from acird.stages.curate.proposals import Accepted, Proposal
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import BodyId, Id
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(prefix="/proposals", tags=["advice"])


class Search(BaseModel, extra="forbid"):
    class_id: BodyId | None = Field(
        None, description="Split this class; else group the unfiled pages"
    )


class Acceptance(BaseModel, extra="forbid"):
    path: str | None = Field(None, alias="class", description="By default, the proposed name")


@router.get("")
def list_proposals(system: OpenSystem, _: Editor, in_language: InLanguage) -> list[Proposal]:
    return in_language(proposals.list_proposals(system.catalog))


@router.post("")
def find_proposals(
    system: OpenSystem, _: Editor, in_language: InLanguage, search: Search
) -> list[Proposal]:
    return in_language(proposals.propose(system.catalog, system.embedder, search.class_id))


@router.post("/{proposal_id}/accept")
def accept_proposal(
    system: OpenSystem, caller: Editor, proposal_id: Id, acceptance: Acceptance
) -> Accepted:
    return proposals.accept_proposal(system, proposal_id, acceptance.path, caller.name)


@router.delete("/{proposal_id}", status_code=204)
def dismiss_proposal(system: OpenSystem, _: Editor, proposal_id: Id) -> None:
    proposals.dismiss_proposal(system.catalog, proposal_id)
