PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run demo test lint bundle

run: .venv/installed
	$(BIN)/clipjury serve $(ARGS)

# Apart from the real data, where its accounts would stay for good.
demo: .venv/installed
	CLIPJURY_HOME="$${CLIPJURY_HOME:-.venv/demo}" $(BIN)/clipjury demo $(ARGS)

# The app's tests run twice: on SQLite, then on PostgreSQL.
test: .venv/installed-dev frontend/node_modules
	$(PYTEST)
	TEST_POSTGRESQL=1 $(PYTEST) tests/app

lint: .venv/installed-dev frontend/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy
	npm --prefix frontend run lint
	npm --prefix frontend run typecheck

bundle: frontend/node_modules
	npm --prefix frontend run build

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "clipjury needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	touch .venv/installed $@

frontend/node_modules: frontend/package-lock.json
	@if command -v npm >/dev/null; then npm --prefix frontend ci && touch $@; \
	else echo "Node is missing, so the tests that need it will skip. Get it from nodejs.org."; fi
