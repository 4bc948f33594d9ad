PYTHON ?= python3
PORT ?= 8000
NAME := speed
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PYTEST := $(BIN)/python -m pytest -q

.PHONY: run test lint test-browser test-cluster test-semantic test-install test-all bench cluster up down messages constraints

run: .venv/installed ## Crawl the sample site and serve it
	@$(BIN)/python -m deploy.sample.run data/sample $(PORT)

test: lint .venv/annif ## Everything that needs no server, browser or download
	$(PYTEST) -n auto tests/unit tests/contract tests/e2e

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-browser: .venv/installed-test ## Needs Chromium on the PATH, and micromamba for Caddy and nginx
	$(PYTEST) -n auto tests/browser

test-cluster: .venv/installed-test ## Starts Redis, PostgreSQL and OpenSearch; needs micromamba, Chromium and Prometheus
	$(PYTEST) --cluster tests/contract tests/cluster tests/browser

test-semantic: .venv/installed-test ## Downloads two models, 500 MB in all
	$(PYTEST) tests/semantic

test-install: .venv/installed-test ## Installs the wheel, and from git, outside the checkout
	$(PYTEST) tests/install

# The cluster's tests mostly wait for their servers, so the others run beside them.
test-all: .venv/installed-test .venv/annif
	$(MAKE) -j2 --output-sync test-cluster test test-browser test-semantic test-install

bench: .venv/installed-bench ## ACIRD beside its baselines; docs/benchmarks.md lists other NAMEs
	$(if $(DATA),,$(error give DATA, the folder of corpora that docs/benchmarks.md describes))
	$(BIN)/python -m tests.benchmarks.$(NAME) $(DATA) $(OPTIONS)

cluster: .venv/installed-opensearch ## The cluster on this machine, without Docker
	@$(BIN)/python -m deploy.cluster $(PORT)

up: ## The cluster in Docker
	@sh deploy/up.sh

down:
	docker compose down

messages: .venv/installed-test ## Add new messages to the gettext catalogs, to be translated
	$(BIN)/python -m tests.support.catalogs

constraints: .venv/installed-test ## Pin today's versions
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --no-emit-package acird -o constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ACIRD needs Python 3.11 or later: make PYTHON=...")'
	@echo "Setting up .venv"
	@$(PYTHON) -m venv .venv
	@$(PIP) -e .
	@$(BIN)/python -m compileall -q shared services
	@touch $@

# Only for its OpenAPI document. It stands apart, since its dependencies clash with ours.
.venv/annif: | .venv/installed
	@$(PIP) --no-deps --ignore-requires-python --target $@ annif==1.5.0

.venv/installed-%: .venv/installed
	@$(PIP) -e '.[$*]'
	@touch $@
