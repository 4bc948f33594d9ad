"""Answers in Elasticsearch's manner, for a `Site` to give."""

import json

from tests.support.sites import Answer


def reply(body, status=200):
    headers = {"Content-Type": "application/json", "X-Elastic-Product": "Elasticsearch"}
    return Answer(json.dumps(body), status, headers)


def error_reply(status, kind, reason="why"):
    return reply({"error": {"type": kind, "reason": reason}, "status": status}, status)
