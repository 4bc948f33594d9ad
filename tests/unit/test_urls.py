import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.urls import as_requested, normalise, site_of

BASE = as_requested("http://ann:pw@a.test/it%27s/a%2Fb/page?x=%2F")


@pytest.mark.parametrize(
    "address",
    [
        "http://a.test/Ender%27s_Game/Ender's_Game",
        "http://a.test/signed?k=A%2Fb%3ac%2Cd+e&&=",
        "http://a.test//twice//%7e%41/100%/a:b@c;d=[1]|",
        "http://a.test/%A4%A4?%b5={a}",
        "http://[::1]:81/.hidden/..more",
    ],
)
def test_an_address_is_requested_as_it_was_given(address):
    assert str(as_requested(address)) == address


@pytest.mark.parametrize(
    ("reference", "address"),
    [
        ("next%27", "http://ann:pw@a.test/it%27s/a%2Fb/next%27"),
        ("../up", "http://ann:pw@a.test/it%27s/up"),
        ("?y=%3a", "http://ann:pw@a.test/it%27s/a%2Fb/page?y=%3a"),
        ("#part", "http://ann:pw@a.test/it%27s/a%2Fb/page?x=%2F#part"),
        ("//b.test", "http://b.test/"),
        (
            "HTTPS://Bücher.test:443/a/../b/%2e%2E/é f?<g>",
            "https://xn--bcher-kva.test/%C3%A9%20f?%3Cg%3E",
        ),
        ("/\udca4\udca4\\", "http://ann:pw@a.test/%A4%A4%5C"),
    ],
)
def test_a_reference_is_resolved_and_only_illegal_bytes_are_quoted(reference, address):
    assert str(as_requested(reference, BASE)) == address


@given(st.text("aZ0_.~-/%?", max_size=12), st.sampled_from(["www.a-1.test", "b.example"]))
def test_a_plain_address_reads_as_it_does_when_it_is_parsed(path, host):
    # Capitals rule out the short way.
    plain, parsed = f"https://{host}/{path}", f"HTTPS://{host.upper()}/{path}"
    assert (normalise(plain), site_of(plain)) == (normalise(parsed), site_of(parsed))
