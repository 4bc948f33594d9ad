from acird.stages.ingest.intake import preview_urls


def test_every_spelling_of_a_stored_address_is_previewed_as_known(directory, system):
    directory.add([{"url": "https://a.test/x", "text": "x"}])
    typed = ["a.test/x", "https://a.test/x?utm_source=mail", "a.test/y"]
    assert [each.is_known for each in preview_urls(system.catalog, typed)] == [True, True, False]
