"""Texts that come with no address."""

import hashlib


def address_for(title: str, text: str) -> str:
    """Name a text by its words, so that it is one page however often it is sent, and never crawled."""
    words = " ".join(f"{title} {text}".split())
    return "urn:acird:text:" + hashlib.sha256(words.encode(errors="replace")).hexdigest()[:32]
