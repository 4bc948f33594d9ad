"""The shipped alerts and dashboard, on real Prometheus."""

import json
import math
import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from acird import Directory
from deploy.local import free_port
from tests.support.commands import eventually
from tests.support.pages import filed_pages

DEPLOY, PROOFS = Path(__file__).parents[2] / "deploy", Path(__file__).with_name("alert_proofs.yml")
[ALERTS] = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
PANELS = json.loads((DEPLOY / "grafana/dashboards/queues.json").read_text())["panels"]


def test_each_alert_is_proved_to_fire_and_to_stay_quiet():
    proved = {
        (case["alertname"], bool(case["exp_alerts"]))
        for test in yaml.safe_load(PROOFS.read_text())["tests"]
        for case in test["alert_rule_test"]
    }
    assert proved == {(rule["alert"], fires) for rule in ALERTS["rules"] for fires in (True, False)}
    subprocess.run(["promtool", "test", "rules", PROOFS], check=True)


def test_the_panels_name_the_provisioned_source():
    sources = DEPLOY / "grafana/provisioning/datasources/prometheus.yml"
    [source] = yaml.safe_load(sources.read_text())["datasources"]
    assert {panel["datasource"]["uid"] for panel in PANELS} == {source["uid"]}


@contextmanager
def prometheus(folder, gateway_port, token):
    """Run the shipped configuration. Only the addresses and the pace are the test's."""
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    [job] = config["scrape_configs"]
    job["static_configs"][0]["targets"] = [f"127.0.0.1:{gateway_port}"]
    secret = folder / Path(job["authorization"]["credentials_file"]).name
    secret.write_text(token)
    job["authorization"]["credentials_file"] = str(secret)
    config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", "--log.level=warn"]
    process = subprocess.Popen(
        ["prometheus", *options, f"--web.listen-address={address}"], cwd=folder
    )

    def values(query):
        assert process.poll() is None
        with suppress(httpx.TransportError):
            reply = client.get("/api/v1/query", params={"query": query})
            if reply.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                found = reply.raise_for_status().json()["data"]["result"]
                return [n for each in found if not math.isnan(n := float(each["value"][1]))]
        return []

    try:
        with httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as client:
            yield values
    finally:
        process.kill()
        process.wait()


def test_prometheus_scrapes_the_cluster_and_every_query_gets_data(cluster, site, monkeypatch):
    for name, value in cluster.settings.items():
        monkeypatch.setenv(name, value)
    with Directory() as directory:
        directory.add(filed_pages())
        directory.learn()
    cluster.settings |= {"ACIRD_REQUIRE_TOKEN": "true", "ACIRD_GATEWAY_PROCESSES": "1"}
    token = cluster("token", "create", "prometheus", "--role", "reader").stdout
    cluster("sources", "add", site.url, "--no-wait")
    gateway = cluster.serve()
    assert gateway.get("/metrics").status_code == 401
    gateway.headers["Authorization"] = f"Bearer {token.strip()}"

    with prometheus(cluster.folder, gateway.base_url.port, token) as values:
        eventually(lambda: values("acird_pages") == [len(filed_pages())])
        assert values("acird_backend_up") == [1, 1, 1]
        gateway.get("/api/v1/search?q=bank").raise_for_status()
        eventually(lambda: any(values("rate(acird_search_seconds_count[5m])")))
        # No worker was started.
        eventually(lambda: len(values('ALERTS{alertname="NoWorkers"}')) == 3)

        queries = [target["expr"] for panel in PANELS for target in panel["targets"]]
        for rule in ALERTS["rules"]:
            queries += re.findall(r"\b(?:acird_\w+|up)\b(?:{.*?})?", rule["expr"])
        assert [q for q in queries if not values(q.replace("$__rate_interval", "5m"))] == []
