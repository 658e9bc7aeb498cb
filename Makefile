PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check fuzz key-models

demo: .venv/ready
	$(BIN)/lexsieve demo

# Compiling first spares each process that a test starts. tests/conftest.py groups and orders the tests.
test: .venv/ready
	$(BIN)/python -m compileall -q plugin
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

check: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

fuzz: .venv/ready
	PYTHONPATH=benchmarks $(BIN)/python tests/fuzz.py $(PARSER) $(SECONDS)

key-models: .venv/ready
	PYTHONPATH=benchmarks $(BIN)/python training/key.py .key-models

# Every package is pinned, so pip need not follow pyserini's requirements into its neural stack.
.venv/ready: pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements.txt -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
