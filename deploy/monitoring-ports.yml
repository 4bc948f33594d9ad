# Add with `-f docker-compose.yml -f deploy/monitoring-ports.yml` to reach the monitoring profiles.
services:
  flower:
    ports: ["127.0.0.1:5555:5555"]
  prometheus:
    ports: ["127.0.0.1:9090:9090"]
  grafana:
    ports: ["127.0.0.1:3000:3000"]
