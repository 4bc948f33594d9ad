global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: acird
    authorization: {credentials_file: /run/secrets/metrics_token}
    static_configs:
      - targets: ["gateway:8000"]
