#!/bin/sh
# `make up`: write the secrets once, start the stack, and make its first tokens.
set -eu
umask 077
touch .env
# The services read it as another user.
mkdir -p -m 755 certs

has() { grep -q "^$1=." .env; }

for name in POSTGRES_PASSWORD REDIS_PASSWORD ELASTIC_PASSWORD FLOWER_PASSWORD GRAFANA_PASSWORD; do
    has "$name" || echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >> .env
done

# A server that .env names takes the place of the stack's own.
servers=""
has ACIRD_DATABASE_URL || servers="$servers postgres"
has ACIRD_REDIS_URL || servers="$servers redis"
has ACIRD_ELASTICSEARCH_URL || has ACIRD_OPENSEARCH_URL || servers="$servers elasticsearch"

docker compose build gateway
docker compose up --detach --wait --no-deps $servers gateway crawler parser miner

token() {
    has "$1" && return
    value=$(docker compose exec -T gateway acird token create "$2" --role "$3")
    echo "$1=$value" >> .env
}
token ADMIN_TOKEN admin admin
token METRICS_TOKEN prometheus reader

echo "ACIRD is at http://$(docker compose port gateway 8000)/. Sign in with ADMIN_TOKEN from .env."
