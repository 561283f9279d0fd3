PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest

.PHONY: run test test-lowest lint benchmark

run: .venv/app-installed
	$(BIN)/python -m streamlit run app.py $(ARGS)

test: .venv/tools-installed
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

# The tests on the oldest version of each dependency that requirements.txt allows. Use Python 3.11.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	sed 's/>=/==/' requirements.txt > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet -r requirements-dev.txt -c $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pytest -n auto --dist worksteal $(ARGS)

# The JavaScript's linter needs Node.js 20.19 or newer; npx fetches it on first use.
lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx --yes oxlint@1.100.0 --deny-warnings gmm_ui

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
