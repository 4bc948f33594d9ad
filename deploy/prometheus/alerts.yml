groups:
  - name: acird
    rules:
      - alert: GatewayDown
        expr: up{job="acird"} == 0
        for: 2m
        annotations: {summary: "The gateway does not answer, or refuses the token."}
      - alert: BackendDown
        expr: acird_backend_up == 0
        for: 2m
        annotations: {summary: "{{ $labels.backend }} does not answer."}
      - alert: NoWorkers
        expr: acird_queue_workers == 0
        for: 5m
        annotations: {summary: "No worker serves the {{ $labels.queue }} queue."}
      - alert: QueueStalled
        expr: acird_queue_oldest_age_seconds > 900 and acird_queue_rate == 0 and acird_queue_paused == 0
        for: 15m
        annotations: {summary: "Jobs wait in the {{ $labels.queue }} queue, and none is being done."}
      - alert: WorkersDying
        expr: increase(acird_job_attempts_total{outcome=~"worker-died|internal-error"}[30m]) > 3
        annotations: {summary: "{{ $labels.queue }} jobs keep ending in {{ $labels.outcome }}."}
      - alert: LearningFailed
        expr: acird_queue_jobs{queue="learn", state="failed"} > 0
        annotations: {summary: "Learning failed. The old model still serves; see `acird jobs list`."}
      - alert: SourceInTrouble
        expr: acird_source_trouble == 1 and acird_source_paused == 0
        annotations: {summary: "{{ $labels.url }} is not being kept current; see `acird sources list`."}
      - alert: SlowSearch
        expr: histogram_quantile(0.95, rate(acird_search_seconds_bucket[10m])) > 1
        for: 10m
        annotations: {summary: "One search in twenty takes over a second."}
