import pytest

from acird_services.crawler.failures import FetchError
from acird_services.crawler.guard import Guard

# These are only compared, and never connected to.
PRIVATE = (
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 "
    "fd00::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 127.1 2130706433 0x7f000001 0177.0.0.1"
)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_refused_however_they_are_spelled(address):
    with pytest.raises(FetchError, match="ACIRD_ALLOW_HOSTS"):
        Guard([]).check_literal(address)


def is_allowed(entries, host, address):
    try:
        Guard(entries).check(host, address)
    except FetchError:
        return False
    return True


@pytest.mark.parametrize(
    "entry",
    ["10.0.0.0/8", "10.1.2.3", "wiki.corp.test", "*.corp.test", "http://wiki.corp.test:8080/"],
)
def test_only_what_is_listed_is_allowed(entry):
    assert is_allowed([entry], "wiki.corp.test", "10.1.2.3")
    assert not is_allowed([entry], "notcorp.test", "192.168.0.1")


def test_public_addresses_need_no_listing():
    assert is_allowed([], "a.test", "11.0.0.1")
    assert is_allowed([], "a.test", "2600::1")
