import pytest

from acird_services.cli.commands.preferences import _share


@pytest.mark.parametrize(
    ("typed", "share"),
    [("0.95", 0.95), ("0,95", 0.95), ("95", 0.95), ("95%", 0.95), ("0.5%", 0.005)],
)
def test_a_precision_is_a_share_or_a_percentage(typed, share):
    assert _share(typed) == share
