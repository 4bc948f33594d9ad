"""The miner: a Celery worker in the cluster, and a plain loop when embedded."""

import threading

from acird.errors import BackendDownError
from acird.logs import log
from acird.runtime.system import System
from acird.runtime.wiring import miner_app
from acird.runtime.worker import Worker
from acird.stages.learn.handlers import LEARN_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.queues.port import LEARN_TASK, announce


def run_miner(system: System, stop: threading.Event, idle_seconds: float = float("inf")) -> None:
    with Worker(system, QueueName.LEARN, LEARN_HANDLERS) as worker:
        if system.settings.is_cluster:
            _run_celery(worker)
        else:
            worker.run(stop, idle_seconds)


def _run_celery(worker: Worker) -> None:
    app = miner_app(worker.system.settings)

    @app.task(name=LEARN_TASK)
    def learn(job_id: int) -> None:
        try:
            worker.work_on([job_id])
            announce(worker.system.broker, QueueName.LEARN, QueueName.PARSE)
        except BackendDownError as error:
            log.warning("waiting for a back end", extra={"job_id": job_id, "cause": str(error)})

    # The task runs in this process, so the heartbeat ends exactly when the work does.
    app.Worker(
        pool="solo",
        concurrency=1,
        hostname=f"miner-{worker.id[:8]}@%h",
        without_gossip=True,
        without_mingle=True,
        quiet=True,
        loglevel="WARNING",
    ).start()
