import re

from fastapi.testclient import TestClient

from acird_services.gateway.app import create_app
from tests.support.pages import filed_pages, page_on

# Each of these needs what an example before it has made, or would take that away.
LAST = ["accept_proposal", "merge_class"]


def test_every_body_has_an_example_that_is_accepted(directory):
    directory.add(filed_pages(4))
    for words in ("owl vole talon hoot roost pellet dusk", "oven dough yeast crust loaf flour rye"):
        directory.add([page_on(words, number) for number in range(8)])
    directory.learn()
    client = TestClient(create_app(directory.system, is_open=True), "http://localhost")
    requests = {
        operation["operationId"]: (method, path, body["example"])
        for path, operations in client.get("/openapi.json").json()["paths"].items()
        for method, operation in operations.items()
        if (body := operation.get("requestBody", {}).get("content", {}).get("application/json"))
    }
    assert "submit_pages" in requests
    for name in sorted(requests, key=LAST.__contains__):
        method, path, example = requests[name]
        path = re.sub(r"{\w+}", "1", path.replace("{tag}", "h1"))
        answer = client.request(method, path, json=example)
        assert answer.is_success, (name, answer.text)
