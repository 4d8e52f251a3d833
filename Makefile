PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: up test install lint wheel-check

# Options go in ARGS, as in: make up ARGS="--port 9000"
up: .venv/.core
	$(BIN)/geoanno up $(ARGS)

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: install
	$(BIN)/python -m tests.wheel.check

install: .venv/.everything

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "GeoAnno needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/.everything: .venv/.core
	$(PIP) --editable ".[dask,ocr,postgresql,spacy,transformers,dev]"
	$(PIP) --no-deps label-studio-ml==1.0.9
	touch $@
