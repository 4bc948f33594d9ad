"""The manual's examples for Caddy and nginx, run on loopback with a certificate of their own."""

import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import trustme

from deploy.local import free_port
from deploy.servers import install
from tests.support.commands import eventually
from tests.support.manual import ROOT, examples

# What surrounds an example, so that it touches nothing outside its folder.
_SURROUNDINGS = {
    "caddy": """{
        admin off
        auto_https off
        skip_install_trust
        persist_config off
        ocsp_stapling off
        default_bind 127.0.0.1
        grace_period 1ms
        servers {
            protocols h1 h2
        }
    }
    EXAMPLE""",
    "nginx": """daemon off;
    master_process off;
    user root;  # Only looked up, since there is no worker to run as it.
    pid nginx.pid;
    events {}
    http {
        access_log off;
        client_body_temp_path body;
        proxy_temp_path proxy;
        fastcgi_temp_path fastcgi;
        scgi_temp_path scgi;
        uwsgi_temp_path uwsgi;
        EXAMPLE
    }""",
}
_ARGUMENTS = {
    "caddy": "run --adapter caddyfile --config config",
    "nginx": "-p . -e stderr -c config",
}


@dataclass(frozen=True)
class Proxy:
    """`url` is what ACIRD_PUBLIC_URL must be. A browser needs `ignore_https_errors`."""

    url: str
    trust: ssl.SSLContext

    def client(self, **options):
        return httpx.Client(
            base_url=self.url, verify=self.trust, timeout=60, trust_env=False, **options
        )


@contextmanager
def proxy_before(gateway_port, name="caddy"):
    """Yield a `Proxy` with TLS at the sub-path /acird. The gateway can be started afterwards."""
    program = install("proxies", ["caddy=2.11", "nginx"]) / "bin" / name
    port, authority = free_port(), trustme.CA()
    with tempfile.TemporaryDirectory(prefix="acird-") as place:
        folder, certificate = Path(place), authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        (folder / "config").write_text(_config(name, folder, port, gateway_port))
        with (folder / "log").open("wb") as log:
            command = [program, *_ARGUMENTS[name].split()]
            process = subprocess.Popen(command, cwd=folder, env={"HOME": place}, stderr=log)

        def listens():
            assert process.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            trust = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
            yield Proxy(f"https://127.0.0.1:{port}/acird", trust)
        finally:
            process.kill()
            process.wait()


def _config(name, folder, port, gateway_port):
    """The manual's example, with only its addresses and files changed."""
    manual = (ROOT / "docs/access.md").read_text("utf-8")
    [example] = [each.code for each in examples(manual) if each.language == name]
    for written, real in {
        "127.0.0.1:8000": f"127.0.0.1:{gateway_port}",
        "example.org {": f"https://127.0.0.1:{port} {{",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/acird": str(folder),
    }.items():
        example = example.replace(written, real)
    return _SURROUNDINGS[name].replace("EXAMPLE", example)
