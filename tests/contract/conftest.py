"""Each suite here runs on the embedded adapters, and with --cluster on the real servers."""

import pytest


@pytest.fixture
def directory(any_directory):
    return any_directory
