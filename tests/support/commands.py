"""Run the real `acird` command."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import httpx

from deploy.local import ACIRD, free_port


def eventually(check, seconds=90):
    """The first true value of `check`. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"never came true: line {check.__code__.co_firstlineno}"
        time.sleep(0.05)
    return value


class Commands:
    def __init__(self, settings, folder, program=ACIRD):
        self.settings, self.folder, self._program, self._started = settings, folder, program, []

    def __call__(self, *arguments, code=0, given=None):
        done = subprocess.run(
            [self._program, *map(str, arguments)],
            env=os.environ | self.settings,
            cwd=self.folder,
            input=given,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert "unexpected" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def lines(self, *arguments, **options):
        return list(map(json.loads, self(*arguments, "--json", **options).stdout.splitlines()))

    def file(self, name, records):
        (path := self.folder / name).write_text(
            "".join(json.dumps(each) + "\n" for each in records)
        )
        return path

    def start(self, *arguments, program=None):
        with (self.folder / "log").open("ab") as log:
            command = [*(program or [self._program]), *map(str, arguments)]
            options = {"stdout": log, "stderr": log, "process_group": 0}
            self._started.append(
                subprocess.Popen(command, env=os.environ | self.settings, **options)
            )
        return self._started[-1]

    def log(self):
        return (self.folder / "log").read_text()

    def serve(self, port=None):
        """A client for a new gateway."""
        port = port or free_port()
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        client.process = self.start("serve", "--port", port)

        def answers():
            assert client.process.poll() is None, self.log()
            with suppress(httpx.TransportError):
                return client.get("/healthz").is_success

        eventually(answers)
        return client

    def close(self):
        for process in self._started:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def finished(client, submission_id, seconds=90):
    def ended():
        found = client.get(f"/api/v1/submissions/{submission_id}").json()
        return found if found.get("state") == "done" else None

    return eventually(ended, seconds)


def is_idle(client):
    queues = client.get("/api/v1/status").json().get("queues", {})
    return queues and not any(queue["waiting"] or queue["running"] for queue in queues.values())
