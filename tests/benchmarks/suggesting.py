"""`suggest-batch` through HTTP, beside Annif's ensemble. `ANNIF_PYTHON` is as for `subjects`."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle

import httpx
import psutil

from deploy.local import free_port
from tests.benchmarks.common import (
    ACIRD,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
)
from tests.benchmarks.subjects import measures, train_acird, train_annif
from tests.support.commands import eventually

BATCH, SECONDS, CLIENTS = 32, 15, (1, 4)
ENSEMBLE = """
[ensemble]
language={language}
vocab=subjects
backend=ensemble
sources=bonsai:7,mllm:3
"""


@contextmanager
def serving(command, folder, environment):
    """Yield a server's process, and a client of its `/v1`."""
    port = free_port()
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    process = psutil.Popen(
        command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL
    )
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}/v1/", timeout=300, trust_env=False)

    def answers():
        assert process.poll() is None, f"{command} ended"
        with suppress(httpx.TransportError):
            return client.get("").is_success

    try:
        eventually(answers, 300)
        yield process, client
    finally:
        process.terminate()
        process.wait()


def serve_acird(corpus, folder):
    if not any(folder.glob("*")):
        train_acird(corpus, folder)
    return serving([ACIRD, "serve"], folder, {"ACIRD_DATA": str(folder)})


def serve_annif(corpus, folder):
    if not any(folder.glob("*")):
        train_annif(corpus, folder)
    trained = (folder / "projects.cfg").read_text()
    language = trained.partition("language=")[2].split()[0]
    (folder / "served.cfg").write_text(trained + ENSEMBLE.format(language=language))
    command = [os.environ["ANNIF_PYTHON"], "-m", "uvicorn", "annif:create_app", "--factory"]
    command += ["--workers", str(os.cpu_count()), "--timeout-worker-healthcheck", "300"]
    environment = {"ANNIF_PROJECTS": "served.cfg", "NLTK_DATA": str(folder)}
    return serving([*command, "--no-access-log"], folder, environment)


def cpu_seconds(process):
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])


def send_batches(client, project, batches, clients, seconds):
    """Keep so many requests under way. Returns each record that was sent, with its suggestions."""
    until = time.monotonic() + seconds

    def keep_sending(_):
        answered = []
        while time.monotonic() < until:
            batch = next(batches)
            documents = [{"text": f"{each['title']} {each['text']}"} for each in batch]
            answer = client.post(f"projects/{project}/suggest-batch", json={"documents": documents})
            answered += zip(batch, answer.raise_for_status().json(), strict=True)
        return answered

    with ThreadPoolExecutor(clients) as pool:
        return [pair for answered in pool.map(keep_sending, range(clients)) for pair in answered]


def measure(name, server, project, tests):
    batches = cycle([tests[start : start + BATCH] for start in range(0, len(tests), BATCH)])
    with server as (process, client):
        # Every process of the server gets to load its model.
        for _ in range(2):
            send_batches(client, project, batches, max(CLIENTS), SECONDS / 5)
        for clients in CLIENTS:
            started, cpu_before = time.perf_counter(), cpu_seconds(process)
            answered = send_batches(client, project, batches, clients, SECONDS)
            rate = len(answered) / (time.perf_counter() - started)
            cpu_ms = 1000 * (cpu_seconds(process) - cpu_before) / len(answered)
            rankings = [[each["uri"] for each in found["results"]] for _, found in answered]
            _, ndcg, _ = measures(rankings, [record for record, _ in answered])
            print_row(name, clients, round(rate), f"{cpu_ms:.1f}", ndcg, len(answered))


def main():
    options = arguments(__doc__, ["tib-gnd-de"])
    if "ANNIF_PYTHON" not in os.environ:
        raise SystemExit("set ANNIF_PYTHON")
    print_heading("", "Clients", "Records/s", "CPU ms a record", "nDCG@5", "Records")
    for name in options.names:
        corpus = options.data / name
        tests = records(corpus / "test.jsonl.gz")
        with data_folder(options.keep, name) as folder:
            measure("ACIRD", serve_acird(corpus, folder.resolve()), "acird", tests)
        with data_folder(options.keep, f"{name}-annif") as folder:
            measure("Annif", serve_annif(corpus, folder.resolve()), "ensemble", tests)


if __name__ == "__main__":
    main()
