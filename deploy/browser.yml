# Renders pages that need JavaScript. Put this line in .env, and run `make up`:
#   COMPOSE_FILE=docker-compose.yml:deploy/browser.yml
services:
  gateway:
    build: {args: {EXTRAS: "${EXTRAS:-[browser]}"}}
  crawler:
    # Chromium's own sandbox needs user namespaces, which Docker's default profile forbids.
    security_opt: ["seccomp:unconfined"]
