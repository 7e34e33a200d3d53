PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
CPU_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help install reproduce ui test test-slow test-servers test-3.12 test-3.13 test-oldest test-newest lint docs bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9. -]*:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile
	@echo '  Pass overrides as in: make reproduce ARGS="dataset=heart seed=0,1"'

$(INSTALLED): pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv $(VENV)
ifeq ($(TORCH),cpu)
	$(BIN)/pip install --constraint $(CONSTRAINTS) --index-url $(CPU_INDEX) --no-deps torch torchvision
endif
	$(BIN)/pip install --constraint $(CONSTRAINTS) --editable '.[dev]'
	touch $@

install: $(INSTALLED) ## Make .venv with the tested versions; TORCH=cpu leaves out CUDA

reproduce: install ## Run the paper's experiment and write outputs/report/index.html
	$(BIN)/pu-bench reproduce $(ARGS)

ui: install ## Browse the runs in MLflow
	$(BIN)/pu-bench ui $(ARGS)

test: install ## Run the tests
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow and not servers" $(ARGS)

test-slow: install ## Run the tests of the wheel, browsers, launchers, kills and whole files
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m slow $(ARGS)

test-servers: install ## Run the tests that start an MLflow server and PostgreSQL on 127.0.0.1
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m servers $(ARGS)

test-3.12: ## Run the tests on Python 3.12
	$(MAKE) test PYTHON=python3.12 VENV=.venv-3.12

test-3.13: ## Run the tests on Python 3.13
	$(MAKE) test PYTHON=python3.13 VENV=.venv-3.13

test-oldest: build/oldest.txt ## Run the tests on the oldest versions that pyproject.toml allows
	$(MAKE) test PYTHON=python3.11 VENV=.venv-oldest CONSTRAINTS=$<

test-newest: ## Run the tests on the versions that pip picks when nothing is pinned
	$(MAKE) test PYTHON=python3.13 VENV=.venv-newest CONSTRAINTS=/dev/null

build/oldest.txt: pyproject.toml scripts/oldest_versions.py
	mkdir -p build
	python3.11 scripts/oldest_versions.py > $@

lint: install ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install ## Build the manual and the API reference, as site/index.html
	$(BIN)/mkdocs build --strict

bench: install ## Measure speed against the usual ways; ARGS=training picks one benchmark
	$(BIN)/python -m scripts.benchmarks $(ARGS)
