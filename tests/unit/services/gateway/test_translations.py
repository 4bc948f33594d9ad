import re

import pytest

from tests.support.catalogs import CATALOGS, read_catalog, source_messages


def placeholders(text):
    return sorted(re.findall("{.*?}", text))


@pytest.fixture(scope="module")
def wanted():
    return {message.id for message in source_messages() if message.id}


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: path.stem)
def test_every_message_is_translated_with_its_values(path, wanted):
    messages = [message for message in read_catalog(path) if message.id]
    assert {message.id for message in messages} == wanted
    for message in messages:
        english = message.id[-1] if message.pluralizable else message.id
        for translated in message.string if message.pluralizable else [message.string]:
            assert translated, english
            assert not message.fuzzy, english
            assert placeholders(translated) == placeholders(english)
