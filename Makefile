PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test dev tools install-check docs

demo: .venv/.runtime
	$(BIN)/isdlc demo

test: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --dist worksteal

dev: .venv/.dev

# Jest, Vitest, Mocha, Codex, OpenCode and GitHub's API description. Tests that need one are skipped without it.
tools:
	cd tests/tools && npm install --silent --no-package-lock --no-audit --no-fund

# The demo must also run far from this checkout: from a wheel, and from a git URL of the last commit.
install-check:
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; pip="$$away/env/bin/pip -q --disable-pip-version-check"; \
	$(PYTHON) -m venv "$$away/env"; \
	$$pip wheel --no-deps -w "$$away" .; \
	for source in "$$away"/*.whl "git+file://$(CURDIR)"; do \
		$$pip install --no-compile -c constraints.txt "$$source"; \
		(cd "$$away" && rm -rf demo && env/bin/isdlc demo demo); \
		$$pip uninstall -y isdlc; \
	done

docs: dev
	$(BIN)/python tests/support/reference.py > docs/commands.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/.runtime
