#!/bin/sh
# `make up`: write the secrets once, start the stack, and make its first tokens.
set -eu
umask 077
touch .env

has() { grep -q "^$1=" .env; }

for name in POSTGRES_PASSWORD REDIS_PASSWORD ELASTIC_PASSWORD FLOWER_PASSWORD; do
    has "$name" || echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >> .env
done

docker compose build gateway
docker compose up --detach --wait gateway crawler parser miner

token() {
    has "$1" && return
    value=$(docker compose exec -T gateway acird token create "$2" --role "$3")
    echo "$1=$value" >> .env
}
token ADMIN_TOKEN admin admin
token METRICS_TOKEN prometheus reader

echo "ACIRD is at http://$(docker compose port gateway 8000)/. Sign in with ADMIN_TOKEN from .env."
