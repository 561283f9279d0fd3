PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/app-installed
	$(BIN)/python -m streamlit run app.py $(ARGS)

test: .venv/tools-installed
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/tools-installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/app-installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.12 run")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/tools-installed: .venv/app-installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
