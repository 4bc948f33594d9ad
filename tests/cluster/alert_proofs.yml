# For `promtool test rules`. Each alert fires in one case here and stays quiet in another.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a restart is let pass, and a gateway that stays down is not
    interval: 1m
    input_series:
      - {series: 'up{job="acird"}', values: 1 0 1 0x5}
      - {series: 'up{job="other"}', values: 0x8}
    alert_rule_test:
      - {alertname: GatewayDown, eval_time: 1m, exp_alerts: []}
      - alertname: GatewayDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: acird}
            exp_annotations: {summary: "The gateway does not answer, or refuses the token."}

  - name: only the back end that stays down is named
    interval: 1m
    input_series:
      - {series: 'acird_backend_up{backend="Redis"}', values: 1 0 1 0x5}
      - {series: 'acird_backend_up{backend="PostgreSQL"}', values: 1x8}
    alert_rule_test:
      - {alertname: BackendDown, eval_time: 1m, exp_alerts: []}
      - alertname: BackendDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {backend: Redis}
            exp_annotations: {summary: Redis does not answer.}

  - name: a queue is left without workers
    interval: 1m
    input_series:
      - {series: 'acird_queue_workers{queue="parse"}', values: 2 0x10}
      - {series: 'acird_queue_workers{queue="fetch"}', values: 1x11}
    alert_rule_test:
      - {alertname: NoWorkers, eval_time: 5m, exp_alerts: []}
      - alertname: NoWorkers
        eval_time: 6m
        exp_alerts:
          - exp_labels: {queue: parse}
            exp_annotations: {summary: No worker serves the parse queue.}

  - name: a long queue that moves, or is paused, is not stalled
    interval: 1m
    input_series:
      - {series: 'acird_queue_oldest_age_seconds{queue="parse"}', values: 0+60x40}
      - {series: 'acird_queue_rate{queue="parse"}', values: 0x40}
      - {series: 'acird_queue_paused{queue="parse"}', values: 0x40}
      - {series: 'acird_queue_oldest_age_seconds{queue="fetch"}', values: 0+60x40}
      - {series: 'acird_queue_rate{queue="fetch"}', values: 3x40}
      - {series: 'acird_queue_paused{queue="fetch"}', values: 0x40}
      - {series: 'acird_queue_oldest_age_seconds{queue="learn"}', values: 0+60x40}
      - {series: 'acird_queue_rate{queue="learn"}', values: 0x40}
      - {series: 'acird_queue_paused{queue="learn"}', values: 1x40}
    alert_rule_test:
      - {alertname: QueueStalled, eval_time: 30m, exp_alerts: []}
      - alertname: QueueStalled
        eval_time: 31m
        exp_alerts:
          - exp_labels: {queue: parse}
            exp_annotations: {summary: "Jobs wait in the parse queue, and none is being done."}

  - name: dead workers count and dead links do not, until half an hour has passed
    interval: 1m
    input_series:
      - {series: 'acird_job_attempts_total{queue="parse", outcome="worker-died"}', values: 0x10 1x9 9x50}
      - {series: 'acird_job_attempts_total{queue="learn", outcome="internal-error"}', values: 0x20 5x50}
      - {series: 'acird_job_attempts_total{queue="fetch", outcome="http-404"}', values: 0+50x70}
    alert_rule_test:
      - {alertname: WorkersDying, eval_time: 20m, exp_alerts: []}
      - alertname: WorkersDying
        eval_time: 25m
        exp_alerts:
          - exp_labels: {queue: parse, outcome: worker-died}
            exp_annotations: {summary: parse jobs keep ending in worker-died.}
          - exp_labels: {queue: learn, outcome: internal-error}
            exp_annotations: {summary: learn jobs keep ending in internal-error.}
      - {alertname: WorkersDying, eval_time: 60m, exp_alerts: []}

  - name: only a failed learning job counts
    interval: 1m
    input_series:
      - {series: 'acird_queue_jobs{queue="learn", state="failed"}', values: 0 1}
      - {series: 'acird_queue_jobs{queue="learn", state="waiting"}', values: 4 4}
      - {series: 'acird_queue_jobs{queue="fetch", state="failed"}', values: 9 9}
    alert_rule_test:
      - {alertname: LearningFailed, eval_time: 0m, exp_alerts: []}
      - alertname: LearningFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {queue: learn, state: failed}
            exp_annotations: {summary: "Learning failed. The old model still serves; see `acird jobs list`."}

  - name: a paused source's trouble is let pass
    interval: 1m
    input_series:
      - {series: 'acird_source_trouble{source="1", url="https://a.test/"}', values: 0 1}
      - {series: 'acird_source_paused{source="1", url="https://a.test/"}', values: 0 0}
      - {series: 'acird_source_trouble{source="2", url="https://b.test/"}', values: 1 1}
      - {series: 'acird_source_paused{source="2", url="https://b.test/"}', values: 1 1}
    alert_rule_test:
      - {alertname: SourceInTrouble, eval_time: 0m, exp_alerts: []}
      - alertname: SourceInTrouble
        eval_time: 1m
        exp_alerts:
          - exp_labels: {source: "1", url: "https://a.test/"}
            exp_annotations: {summary: "https://a.test/ is not being kept current; see `acird sources list`."}

  - name: one slow search in a hundred is let pass, as is having none, but not one in five
    interval: 1m
    input_series:
      - {series: 'acird_search_seconds_bucket{le="1"}', values: 0x30 99+99x29 3050+80x30}
      - {series: 'acird_search_seconds_bucket{le="2.5"}', values: 0x30 100+100x60}
      - {series: 'acird_search_seconds_bucket{le="+Inf"}', values: 0x30 100+100x60}
    alert_rule_test:
      - {alertname: SlowSearch, eval_time: 30m, exp_alerts: []}
      - {alertname: SlowSearch, eval_time: 60m, exp_alerts: []}
      - alertname: SlowSearch
        eval_time: 80m
        exp_alerts:
          - exp_annotations: {summary: One search in twenty takes over a second.}
