"""No request ends in a 500. Run with pytest. No crawler runs, so no made-up address is fetched."""

from collections import Counter

import schemathesis
from hypothesis import given

from acird.storage.catalog.tokens import Role, create_token
from acird_services.gateway.app import create_app
from tests.support.pages import filed_pages


def answers(operation, token):
    statuses, errors = Counter(), {}

    @given(
        operation.as_strategy()
        | operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)
    )
    def ask(case):
        response = case.call(headers={"Authorization": f"Bearer {token}"})
        statuses[response.status_code] += 1
        if response.status_code >= 500:
            errors[response.text] = case.as_curl_command()

    ask()
    return statuses, errors


def test_no_server_error(directory):
    directory.add(filed_pages())
    directory.learn()
    with directory.system.catalog.write() as db:
        token = create_token(db, "fuzzer", Role.ADMIN)
    app = create_app(directory.system, is_open=False)
    schema = schemathesis.openapi.from_dict(app.openapi())
    schema.app, schema.location = app, "/openapi.json"
    operations = [each.ok() for each in schema.get_all_operations()]
    statuses, errors = Counter(), {}
    # Deleting comes last, so that the other routes have something to work on.
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        seen, failed = answers(operation, token)
        statuses += seen
        errors |= {operation.label: failed} if failed else {}
    print(f"{len(operations)} operations: {dict(statuses)}")
    assert statuses[200]
    assert not errors
