# Each target does all its own set-up, from the pinned versions in requirements/.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
SHARED ?= ../shared

.PHONY: demo test check bench accuracy papers docs presets lock pango

demo: .venv/product.stamp pango
	cd cases && ../$(BIN)/fspk demo

test: check pango
	sh scripts/system-packages.sh tests
	$(BIN)/pytest -n 2 --dist loadfile

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp
	$(BIN)/python benchmarks/speed.py $(SHARED)
	$(BIN)/python benchmarks/scaling.py $(SHARED)

accuracy: .venv/dev.stamp
	$(BIN)/python benchmarks/new_speakers.py $(SHARED)
	$(BIN)/python benchmarks/diarization.py $(SHARED)

papers: .venv/product.stamp
	$(BIN)/python benchmarks/paper_ma.py $(SHARED)
	$(BIN)/python benchmarks/paper_yankayis.py $(SHARED)

docs: .venv/product.stamp
	$(BIN)/python scripts/command_reference.py > docs/commands.md

presets: .venv/product.stamp
	$(BIN)/python scripts/build_presets.py $(SHARED)/speech

# Needs uv.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml -o requirements/product.txt
	$(LOCK) --all-extras --group dev -c requirements/product.txt pyproject.toml -o requirements/dev.txt

pango: .venv/product.stamp
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 || sh scripts/system-packages.sh pango

.venv/product.stamp: requirements/product.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'fspk needs Python 3.11 or later. Try: make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	$(PIP) -r requirements/product.txt
	$(PIP) --no-deps -e .
	touch $@

.venv/dev.stamp: .venv/product.stamp requirements/dev.txt plugins/fspk-pncc/pyproject.toml
	$(PIP) -r requirements/dev.txt
	$(PIP) --no-deps -e plugins/fspk-pncc
	touch $@
