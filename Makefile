PYTHON ?= python3
BIN := .venv/bin
EXPORT := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run test lint format proto requirements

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

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

proto: .venv/.dev  ## Compile proto/ into thumbnails/pb/
	$(BIN)/python scripts/generate_pb.py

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
