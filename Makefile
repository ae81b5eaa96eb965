PYTHON ?= python3
BIN := .venv/bin
NPM_PACKAGES := emulate@0.12.2 @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0 axe-core@4 probot@14.3.2
NEWEST_PYTHON := 3.15
OLDEST_PYTHON := 3.11
ENVIRONMENTS ?= .tools
# They reach the libraries that serving, storing, searching and training rest on, and start no compiler.
QUICK_TESTS := tests/core tests/fetch tests/index tests/learn tests/test_proxies.py tests/test_repository_settings.py \
	tests/test_server_settings.py tests/cli/test_explain.py tests/github/test_app.py tests/github/test_connection.py \
	tests/services/triage/test_triage.py tests/store/test_jobs.py tests/store/test_migrations.py \
	tests/system/test_package.py tests/web/test_webhook.py tests/web/dashboard/test_signin.py

.PHONY: demo test test-newest test-lowest lint benchmark install tools pins

demo: install
	$(BIN)/crash-triage demo

test: .venv/dev-installed
	$(BIN)/pytest -n 2

# The quick tests on the newest Python and libraries, and on the lowest that pyproject.toml allows. Needs micromamba.
test-newest test-lowest: test-%: $(ENVIRONMENTS)/%/installed
	$(ENVIRONMENTS)/$*/bin/python -m pytest -p no:cacheprovider $(QUICK_TESTS)

# Moves what the Action and the image install to the newest versions.
pins: install
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(OLDEST_PYTHON) --no-annotate \
		--custom-compile-command 'make pins' --output-file deploy/constraints.txt pyproject.toml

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
	$(BIN)/python -m compileall -q bot
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q bot
	@touch $@ .venv/installed

.tools/installed: Makefile
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/conda" --channel conda-forge nodejs=24 actionlint docker-compose shellcheck
	PATH="$(CURDIR)/.tools/conda/bin:$$PATH" npm install --prefix .tools --silent --ignore-scripts --no-package-lock $(NPM_PACKAGES)
	@touch $@

$(ENVIRONMENTS)/newest/installed: VERSION := $(NEWEST_PYTHON)
$(ENVIRONMENTS)/newest/installed: RESOLUTION := highest
$(ENVIRONMENTS)/lowest/installed: VERSION := $(OLDEST_PYTHON)
$(ENVIRONMENTS)/lowest/installed: RESOLUTION := lowest-direct
# The test tools state no versions, so they come second, and may not move the bot's libraries.
$(ENVIRONMENTS)/%/installed: pyproject.toml Makefile | .venv/installed
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(abspath $(@D))" --channel conda-forge python=$(VERSION)
	$(BIN)/uv pip compile --quiet --python $(@D) --resolution $(RESOLUTION) --only-binary :all: -o $(@D)/pins.txt pyproject.toml
	$(BIN)/uv pip install --quiet --python $(@D) --constraint $(@D)/pins.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q bot
	@touch $@

.tools/clusterfuzz: | $(BIN)/python
	$(BIN)/pip install --quiet --target $@ --no-deps clusterfuzz==2.6.0
	$(BIN)/pip install --quiet --target $@ requests six pyyaml protobuf==3.20.3
