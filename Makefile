# Each target does all its own set-up, from the pinned versions in requirements/.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
SHARED ?= ../shared

.PHONY: demo test check tools platforms bench accuracy papers docs presets lock pango

demo: .venv/product.stamp pango
	cd cases && ../$(BIN)/fspk demo

test: check pango
	sh scripts/system-packages.sh tests
	PATH="$$PATH:$(CURDIR)/build/tools/bin" $(BIN)/pytest -n 2 --dist loadfile

check: .venv/dev.stamp node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

# Programs that Debian lacks, and without which some tests skip. Needs micromamba.
tools: build/tools/bin/verapdf

build/tools/bin/verapdf:
	micromamba create -q -y -p $(CURDIR)/build/tools -c conda-forge verapdf geckodriver

platforms: .venv/dev.stamp
	sh scripts/check-platforms.sh $(BIN)/uv

bench: .venv/dev.stamp
	$(BIN)/python benchmarks/speed.py $(SHARED)
	$(BIN)/python benchmarks/scaling.py $(SHARED)

accuracy: .venv/dev.stamp
	$(BIN)/python benchmarks/new_speakers.py $(SHARED)
	$(BIN)/python benchmarks/unlike.py $(SHARED)
	$(BIN)/python benchmarks/casework.py $(SHARED)
	$(BIN)/python benchmarks/searching.py $(SHARED)
	$(BIN)/python benchmarks/diarization.py $(SHARED)
	$(BIN)/python benchmarks/measures.py $(SHARED)
	$(BIN)/python benchmarks/sexes.py $(SHARED)

papers: .venv/product.stamp
	$(BIN)/python benchmarks/paper_ma.py $(SHARED)
	$(BIN)/python benchmarks/paper_yankayis.py $(SHARED)

docs: .venv/product.stamp
	$(BIN)/python scripts/command_reference.py > docs/commands.md

presets: .venv/product.stamp
	$(BIN)/python scripts/build_presets.py $(SHARED)/speech

LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: | $(BIN)/uv
	$(LOCK) pyproject.toml -o requirements/product.txt
	$(LOCK) --all-extras --group dev -c requirements/product.txt pyproject.toml -o requirements/dev.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(PIP) uv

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

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
