"""The request bodies that /docs offers. Those that it would make up by itself are refused."""

from typing import Any

from fastapi import FastAPI

_BY_OPERATION: dict[str, dict[str, object]] = {
    "classify": {"title": "Barn owls", "text": "They hunt voles over rough grass at dusk."},
    "submit_pages": {"urls": ["https://example.org/"], "classes": ["Examples"], "depth": 0},
    "edit_page": {"description": "Worth reading again", "tags": ["later"]},
    "add_source": {"url": "https://example.org/docs/", "every": 7, "rules": ["/hr/*=HR"]},
    "edit_source": {"every": 0.5},
    "preview_rules": {"rules": ["/hr/*=HR"]},
    "advise_on_page": {"action": "add", "classes": ["Examples"]},
    "advise_on_pages": {"action": "move", "classes": ["Examples"], "pages": [1]},
    "create_class": {"class": "Nature/Birds", "description": "Wild birds"},
    "change_class": {"description": "What belongs here"},
    "merge_class": {"into": "Examples"},
    "advise_on_keyword": {"term": "feather", "action": "pin"},
    "change_terms": {"add": ["機器學習"]},
    "set_tag": {"kind": "informative", "weight": 3},
    "set_target": {"target_precision": 0.9},
    "find_proposals": {},
    "accept_proposal": {"class": "Nature/Owls"},
    "retry_jobs": {"queue": "fetch"},
    "discard_jobs": {"ids": [1]},
    "create_token": {"name": "catalogue", "role": "reader"},
}


def add_examples(app: FastAPI) -> None:
    describe = app.openapi

    def with_examples() -> dict[str, Any]:
        document = describe()
        for operations in document["paths"].values():
            for operation in operations.values():
                if (example := _BY_OPERATION.get(operation["operationId"])) is not None:
                    operation["requestBody"]["content"]["application/json"]["example"] = example
        return document

    app.openapi = with_examples  # type: ignore[method-assign]
