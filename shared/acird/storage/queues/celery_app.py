"""The Celery app that carries learning jobs. The miner service adds the task."""

from celery import Celery


def learn_queue(prefix: str) -> str:
    return f"{prefix}:learn"


def celery_app(redis_url: str, prefix: str) -> Celery:
    app = Celery("acird", broker=redis_url, set_as_current=False)
    # The catalog notices lost work and publishes it again, so Celery's own redelivery is not used.
    app.conf.update(
        task_default_queue=learn_queue(prefix),
        task_ignore_result=True,
        task_publish_retry=False,
        accept_content=["json"],
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_connect_timeout": 3, "socket_timeout": 10},
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_send_task_events=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app
