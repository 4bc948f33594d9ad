"""What a directory holds, as plain values."""

import json

from acird.stages.operate.exports import ExportFormat, export
from acird.stages.retrieve.lattice import list_classes


def exported(directory, form="jsonl"):
    return "".join(export(directory.system.catalog, ExportFormat(form)))


def records(directory):
    return [json.loads(line) for line in exported(directory).split("\n") if line]


def filed(directory):
    return {record["url"]: record["classes"] for record in records(directory)}


def paths(directory):
    return sorted(each.path for each in list_classes(directory.system.catalog))
