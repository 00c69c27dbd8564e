PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install-check

demo: .venv/.runtime
	$(BIN)/isdlc demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

# The demo must also run far from this checkout: from a wheel, and from a git URL of the last commit.
install-check: .venv/.runtime
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/pip wheel -q --no-deps -w "$$away" .; \
	for source in "$$away"/*.whl "git+file://$(CURDIR)"; do \
		$(PYTHON) -m venv --clear "$$away/env"; \
		"$$away/env/bin/pip" install -q -c constraints.txt "$$source"; \
		(cd "$$away" && rm -rf demo && env/bin/isdlc demo demo); \
	done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/.runtime
