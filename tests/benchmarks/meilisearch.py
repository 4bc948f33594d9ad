"""Meilisearch on loopback, with the same pages, class facets and snippets. It must be on the PATH."""

import json
import subprocess
from contextlib import contextmanager, suppress
from itertools import accumulate, islice
from urllib.parse import urlencode

import httpx
from selectolax.lexbor import LexborHTMLParser

from deploy.local import free_port
from tests.support.commands import eventually

SETTINGS = {"searchableAttributes": ["title", "text"], "filterableAttributes": ["classes"]}
ANSWER = {
    "limit": 10,
    "facets": "classes",
    "attributesToRetrieve": "id,url,title,classes",
    "attributesToCrop": "text",
    "cropLength": 30,
    "attributesToHighlight": "title,text",
}


def search_path(query):
    return "/indexes/pages/search?" + urlencode({"q": query, **ANSWER})


@contextmanager
def meilisearch(folder):
    folder.mkdir(parents=True, exist_ok=True)
    address = f"127.0.0.1:{free_port()}"
    command = ["meilisearch", "--no-analytics", "--http-addr", address, "--log-level", "off"]
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client:

            def answers():
                with suppress(httpx.TransportError):
                    return client.get("/health").is_success

            eventually(answers)
            yield client
    finally:
        process.terminate()
        process.wait()


def order_facets(client, by):
    """It lists 100 classes: by "count" the largest, as a tree needs, or by "alpha" the first."""
    faceting = {"sortFacetValuesBy": {"*": by}}
    wait_for(client, client.patch("/indexes/pages/settings/faceting", json=faceting))


def wait_for(client, reply):
    path = f"/tasks/{reply.raise_for_status().json()['taskUid']}"
    eventually(lambda: client.get(path).json()["finishedAt"], 7_200)


def count_pages(client):
    return client.get("/indexes/pages/stats").json().get("numberOfDocuments", 0)


def import_pages(client, path):
    """Returns once all are searchable."""
    client.patch("/indexes/pages/settings", json=SETTINGS).raise_for_status()
    with path.open(encoding="utf-8") as lines:
        documents = (document(number, json.loads(line)) for number, line in enumerate(lines))
        while batch := list(islice(documents, 50_000)):
            reply = client.post("/indexes/pages/documents?primaryKey=id", json=batch)
    wait_for(client, reply)


def document(number, record):
    tree = LexborHTMLParser(record["html"])
    lineages = (accumulate(each.split("/"), "{}/{}".format) for each in record["classes"])
    return {
        "id": number,
        "url": record["url"],
        "title": tree.css_first("title").text(),
        "text": tree.body.text(separator=" "),
        "classes": [path for lineage in lineages for path in lineage],
    }
