PYTHON ?= python3
BIN := .venv/bin
NPM_PACKAGES := emulate@0.12.2 @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0 axe-core@4 probot@14.3.2

.PHONY: demo test lint benchmark install tools

demo: install
	$(BIN)/crash-triage demo

test: .venv/dev-installed
	$(BIN)/pytest -n 2

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make benchmark DATA=folder [NAMES='extraction webhook']
benchmark: .venv/dev-installed .tools/installed .tools/clusterfuzz
	$(BIN)/python -m benchmarks $(DATA) $(NAMES)

install: .venv/installed

# Peers for the tests that would otherwise skip, and for the benchmarks. Needs micromamba.
tools: .tools/installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed

.tools/installed: Makefile
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/conda" --channel conda-forge nodejs=24 actionlint docker-compose shellcheck
	PATH="$(CURDIR)/.tools/conda/bin:$$PATH" npm install --prefix .tools --silent --ignore-scripts --no-package-lock $(NPM_PACKAGES)
	@touch $@

.tools/clusterfuzz: | $(BIN)/python
	$(BIN)/pip install --quiet --target $@ --no-deps clusterfuzz==2.6.0
	$(BIN)/pip install --quiet --target $@ requests six pyyaml protobuf==3.20.3
