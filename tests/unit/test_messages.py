import pickle
from gettext import NullTranslations

import pytest

from acird.errors import BackendDownError, InputError, UnknownUriError
from acird.messages import Counted, Foreign, Message, translate


class Shouting(NullTranslations):
    def gettext(self, message):
        return message.upper()

    def ngettext(self, singular, plural, number):
        return plural.upper()


@pytest.mark.parametrize(
    ("error", "english", "translated"),
    [
        (
            InputError("no class is named {0}", "{x}"),
            "no class is named {x}",
            "NO CLASS IS NAMED {x}",
        ),
        (InputError('write {"a": 1}'), 'write {"a": 1}', 'WRITE {"A": 1}'),
        (InputError("line {0}: {1}", 2, InputError("bad")), "line 2: bad", "LINE 2: BAD"),
        (InputError("failed: {0}", OSError("theirs")), "failed: theirs", "FAILED: theirs"),
        (InputError(Counted("{0} page", "{0} pages", 1)), "1 page", "1 PAGES"),
        (BackendDownError("Redis"), "Redis is not available", "Redis IS NOT AVAILABLE"),
        (
            UnknownUriError("x:y"),
            "no class has the URI x:y; import its vocabulary first",
            "NO CLASS HAS THE URI x:y; IMPORT ITS VOCABULARY FIRST",
        ),
    ],
)
def test_an_error_can_be_translated_after_pickling(error, english, translated):
    copy = pickle.loads(pickle.dumps(error))
    assert type(copy) is type(error)
    assert str(copy) == english
    assert translate(copy.message, Shouting()) == translated
    assert translate(str(copy), Shouting()) == translated


def test_the_words_of_another_programs_error_are_known_as_foreign():
    [value] = Message("failed: {0}", OSError("theirs")).values
    assert type(value) is Foreign
