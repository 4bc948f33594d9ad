"""No message goes untranslated. `make messages` adds the new ones to the catalogs."""

from io import StringIO

import pytest
from babel.messages.pofile import read_po

from tests.support.catalogs import (
    CATALOGS,
    catalog_faults,
    python_messages,
    read_catalog,
    source_files,
    source_messages,
    template_messages,
)
from tests.support.loose_words import loose_in_python, loose_in_script, loose_in_template

FINDERS = {"*.py": loose_in_python, "*.html": loose_in_template, "*.js": loose_in_script}


def test_every_message_is_translated_with_its_values():
    wanted = source_messages()
    assert CATALOGS
    for path in CATALOGS:
        assert sorted(catalog_faults(read_catalog(path), wanted)) == [], path.name


@pytest.mark.parametrize("pattern", FINDERS)
def test_no_words_pass_the_catalogs_by(pattern):
    sources = source_files(pattern)
    assert sources
    find = FINDERS[pattern]
    assert [f"{name}: {each}" for name, text in sources.items() for each in find(text)] == []


@pytest.mark.parametrize(
    ("entries", "faults"),
    [
        ('msgid "{0:,} left"\nmsgstr "剩 {0:,}"', []),
        ("", ["missing: {0:,} left"]),
        ('msgid "{0:,} left"\nmsgstr ""', ["empty: {0:,} left"]),
        ('#, fuzzy\nmsgid "{0:,} left"\nmsgstr "剩 {0:,}"', ["fuzzy: {0:,} left"]),
        ('msgid "{0:,} left"\nmsgstr "剩 {1:,}"', ["other placeholders: {0:,} left"]),
        ('msgid "{0:,} left"\nmsgstr "剩 {0}"', ["other placeholders: {0:,} left"]),
        ('msgid "{0:,} left"\nmsgstr "剩 {0:,}"\n\nmsgid "Old"\nmsgstr "舊"', ["obsolete: Old"]),
        (
            'msgid "{0:,} left"\nmsgstr "剩 {0:,}"\n\n#~ msgid "Old"\n#~ msgstr "舊"',
            ["obsolete: Old"],
        ),
    ],
)
def test_each_fault_of_a_catalog_is_found(entries, faults):
    assert list(catalog_faults(read_po(StringIO(entries)), {"{0:,} left"})) == faults


def test_messages_are_found_inside_other_messages():
    python = 'raise InputError("a {0}", Counted("{0} b", "{0} bs", 2, joined("{0} c {1}", d)))'
    assert set(python_messages(python)) == {"a {0}", ("{0} b", "{0} bs"), "{0} c {1}"}
    template = '{{ _("a {0}", ngettext("{0} b", "{0} bs", 2)) }} {{ _("c") }}'
    assert set(template_messages(template)) == {"a {0}", ("{0} b", "{0} bs"), "c"}


@pytest.mark.parametrize(
    ("pattern", "loose", "marked"),
    [
        ("*.py", 'InputError(f"no {x}")', 'InputError("no {0}", x)'),
        ("*.py", 'InputError("no " + x)', "InputError(x)"),
        ("*.py", 'LimitError("no %s" % x)', "LimitError(str(error))"),
        ("*.py", 'Message("no {}".format(x))', 'Message("no {0}", x)'),
        ("*.py", 'InputError(f"no {x}"[:80])', 'InputError("no {0}", x[:80])'),
        ("*.py", 'x = "no way"\nInputError(x)', 'x = Message("no way")\nInputError(x)'),
        ("*.py", 'Message("{0}", x or "the top")', 'Message("{0}", x or Message("the top"))'),
        ("*.py", 'HTTPException(403, "no way")', 'HTTPException(403, Message("no way"))'),
        ("*.py", 'HTTPException(403, detail="no way")', "HTTPException(403)"),
        ("*.py", 'Skip(1, f"no {x}")', 'Skip(1, Message("no {0}", x))'),
        ("*.html", "<p>Save {{ x }}</p>", '<p>{{ _("Save {0}", x) }}</p>'),
        ("*.html", '<input aria-label="Name">', "<input aria-label=\"{{ _('Name') }}\">"),
        ("*.html", '{{ "Yes" if x }}', '{{ _("Yes") if x }}'),
        ("*.html", '{{ _("No " ~ x) }}', '{{ _("No {0}", x) }}'),
        ("*.html", "<code>x</code> to add", "<code>acird add</code>"),
        ("*.js", 'say("Not saved")', 'say("unsent") // Not saved'),
        ("*.js", "box.textContent = `${n} left`", "box.textContent = `${n}`"),
        ("*.js", 'confirm("sure")', "confirm(box.dataset.question)"),
    ],
)
def test_loose_words_are_found(pattern, loose, marked):
    assert list(FINDERS[pattern](loose))
    assert not list(FINDERS[pattern](marked))
