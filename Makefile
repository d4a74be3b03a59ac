PYTHON ?= python3
BIN := .venv/bin
# As typed: make would take a $ in the name for a variable.
override DIR := $(value DIR)
export DIR
EXPORT := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run test lint format generate requirements soak bench

run: .venv/.runtime  ## Run the service on DIR, or on a few pictures that it draws
	$(BIN)/thumbnails local $(if $(DIR),"$$DIR") $(ARGS)

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/.dev  ## Check style, types, layering and generated code
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_pb.py --check
	$(BIN)/python scripts/generate_configuration.py --check

bench: .venv/.dev  ## Measure everything in docs/performance.md
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/.dev  ## Convert 5,000 sources while processes are killed at random
	$(BIN)/python -m benchmarks.soak $(ARGS)

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

generate: .venv/.dev  ## Compile proto/ into thumbnails/pb/, and the settings into docs/configuration.md
	$(BIN)/python scripts/generate_pb.py
	$(BIN)/python scripts/generate_configuration.py

requirements: .venv/.dev  ## Export pyproject.toml to the two pinned files
	$(EXPORT) --all-extras --output-file requirements.txt
	$(EXPORT) --all-extras --group dev --constraints requirements.txt --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/.dev: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	@touch $@ .venv/.runtime
