# Start with `make up`, which first writes the secrets to .env. Other ACIRD_ settings go there too.
name: acird

x-acird: &acird
  image: acird:local
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{path: .env, required: false}]
  environment:
    ACIRD_DATABASE_URL: postgresql://acird:${POSTGRES_PASSWORD:?run make up}@postgres/acird
    ACIRD_REDIS_URL: redis://:${REDIS_PASSWORD:?run make up}@redis:6379/0
    ACIRD_ELASTICSEARCH_URL: http://elastic:${ELASTIC_PASSWORD:?run make up}@elasticsearch:9200
  volumes: ["acird:/home/acird/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    elasticsearch: {condition: service_healthy}

x-checked: &checked
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 120s

services:
  gateway:
    <<: *acird
    build: {context: ., dockerfile: deploy/Dockerfile, args: {EXTRAS: "${EXTRAS:-}"}}
    command: [acird, serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
  crawler:
    <<: *acird
    command: [acird, worker, crawler]
    healthcheck: {<<: *checked, test: [CMD, acird, worker, crawler, --check]}
  parser:
    <<: *acird
    command: [acird, worker, parser]
    healthcheck: {<<: *checked, test: [CMD, acird, worker, parser, --check]}
  miner:
    <<: *acird
    command: [acird, worker, miner]
    healthcheck: {<<: *checked, test: [CMD, acird, worker, miner, --check]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: acird
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make up}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {<<: *checked, test: [CMD, pg_isready, -h, 127.0.0.1, -U, acird]}
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?run make up}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make up}
    volumes: ["redis:/data"]
    healthcheck: {<<: *checked, test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]}
  elasticsearch:
    image: elasticsearch:9.1.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run make up}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, 'curl -fsu "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"']

  flower:
    profiles: [flower]
    image: mher/flower:2.0
    restart: unless-stopped
    environment:
      CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?run make up}@redis:6379/0
      FLOWER_BASIC_AUTH: admin:${FLOWER_PASSWORD:?run make up}
    depends_on:
      redis: {condition: service_healthy}
  prometheus:
    profiles: [prometheus]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [metrics_token]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

secrets:
  metrics_token: {environment: METRICS_TOKEN}

volumes:
  acird:
  elasticsearch:
  postgres:
  prometheus:
  redis:
