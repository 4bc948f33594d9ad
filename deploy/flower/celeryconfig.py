"""What Flower needs to see ACIRD's miners."""

import os

broker_url = os.environ["ACIRD_REDIS_URL"]
# Celery would trust any certificate.
if broker_url.startswith("rediss://") and "ssl_cert_reqs=" not in broker_url:
    broker_url += ("&" if "?" in broker_url else "?") + "ssl_cert_reqs=required"
broker_transport_options = {"global_keyprefix": f"{os.environ.get('ACIRD_PREFIX') or 'acird'}:"}
