# make             builds everything; pass more with ARGS, as in make ARGS="papers --dry-run"
# make test        runs the tests and the docstrings' examples
# make test-quick  leaves out the slow tests, among them all that run the workflow
# make lint        checks style, types and import layers
# make clean       removes what the workflow made
PYTHON ?= python3
CORES ?= 8

RUN := .venv/bin/python -m
PYTEST := $(RUN) pytest --numprocesses auto --maxprocesses 4 --dist worksteal
# The editable install would go on naming the old folder after this one is moved or copied.
export PYTHONPATH := $(CURDIR)/src
# One install serves all the targets that are asked for, so that `make -j` never runs two pips.
INSTALLED := .venv/installed$(if $(filter test test-quick lint,$(MAKECMDGOALS)),-dev)

.PHONY: all test test-quick lint clean lock

all: $(INSTALLED)
	@$(RUN) selrate run --cores=$(CORES) $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

test-quick: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

lint: .venv/installed-dev
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	PATH="$$PWD/.venv/bin:$$PATH" snakefmt --check Snakefile workflow
	.venv/bin/lint-imports

clean: $(INSTALLED)
	$(RUN) selrate clean

# After a change to the dependencies in pyproject.toml. Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-header --no-annotate --output-file requirements.lock

.venv/installed-dev: EXTRAS := [dev]
.venv/installed .venv/installed-dev: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed; name it with make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --no-compile --constraint requirements.lock --editable '.$(EXTRAS)'
	@# pip would compile the libraries on one core, with their tests. Bytecode only saves time.
	$(RUN) compileall -qq -j 0 -x /tests/ .venv/lib src 2>/dev/null || true
	touch .venv/installed $@
