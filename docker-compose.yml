# Start with `make up`, which first writes the secrets to .env. Other ACIRD_ settings go there too.
name: acird

# Each service is given only its own settings, since .env also holds tokens and passwords.
# A name without a value takes it from .env.
x-settings: &settings
  ACIRD_DATABASE_URL: ${ACIRD_DATABASE_URL:-postgresql://acird:${POSTGRES_PASSWORD:?run make up}@postgres/acird}
  ACIRD_REDIS_URL: &redis-url ${ACIRD_REDIS_URL:-redis://:${REDIS_PASSWORD:?run make up}@redis:6379/0}
  # For OpenSearch, .env sets this one to nothing.
  ACIRD_ELASTICSEARCH_URL: ${ACIRD_ELASTICSEARCH_URL-http://elastic:${ELASTIC_PASSWORD:?run make up}@elasticsearch:9200}
  ACIRD_OPENSEARCH_URL:
  ACIRD_SEARCH_API_KEY:
  ACIRD_SEARCH_CA_FILE:
  ACIRD_INDEX_SHARDS:
  ACIRD_INDEX_REPLICAS:
  ACIRD_PREFIX:
  ACIRD_ALLOW_HOSTS:
  ACIRD_HOST_DELAY:
  ACIRD_USER_AGENT:
  ACIRD_PROXY:
  ACIRD_CRAWL_CA_FILE:
  ACIRD_HOST_HEADERS:
  ACIRD_RECRAWL_DAYS:
  ACIRD_PARSE_MEGABYTES:
  ACIRD_PARSE_SECONDS:
  ACIRD_LEARN_DELAY:
  ACIRD_EMBEDDING_MODEL:
  ACIRD_LOG_LEVEL:
  HF_ENDPOINT:
  HF_HUB_OFFLINE:
  HF_TOKEN:

x-gateway-settings: &gateway-settings
  ACIRD_GATEWAY_PROCESSES:
  ACIRD_PUBLIC_URL:
  ACIRD_PUBLIC_READING:
  ACIRD_REQUIRE_TOKEN:
  ACIRD_OIDC_ISSUER:
  ACIRD_OIDC_CLIENT_ID:
  ACIRD_OIDC_CLIENT_SECRET:
  ACIRD_OIDC_CA_FILE:
  ACIRD_OIDC_SCOPES:
  ACIRD_OIDC_GROUPS_CLAIM:
  ACIRD_OIDC_READER_GROUPS:
  ACIRD_OIDC_EDITOR_GROUPS:
  ACIRD_OIDC_ADMIN_GROUPS:
  ACIRD_OIDC_SESSION_HOURS:

x-acird: &acird
  image: acird:local
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *settings
  volumes: ["acird:/home/acird/data", &certs "./certs:/certs:ro"]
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
    environment:
      <<: [*settings, *gateway-settings]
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
      ACIRD_REDIS_URL: *redis-url
      ACIRD_PREFIX:
      FLOWER_BASIC_AUTH: admin:${FLOWER_PASSWORD:?run make up}
    volumes: ["./deploy/flower/celeryconfig.py:/data/celeryconfig.py:ro", *certs]
    depends_on:
      redis: {condition: service_healthy}
  prometheus:
    profiles: [prometheus, grafana]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [metrics_token]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
  grafana:
    profiles: [grafana]
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make up}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/queues.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on: [prometheus]

secrets:
  metrics_token: {environment: METRICS_TOKEN}

volumes:
  acird:
  elasticsearch:
  grafana:
  postgres:
  prometheus:
  redis:
