PYTHON ?= python3
BIN := .venv/bin
UV := .bootstrap/bin/uv

.PHONY: setup demo test lint schemas lab bench test-slow matrix

setup: .venv/.ready

# Ray has no wheels for the newest Pythons. Only its executor needs it.
RAY = $(shell $(BIN)/python -c 'import sys; print("--extra ray" * (sys.version_info < (3, 15)))')

$(UV):
	$(PYTHON) -m venv .bootstrap
	.bootstrap/bin/pip install --quiet uv

WITH_INDEX = index=$${PIP_INDEX_URL:-$$(.bootstrap/bin/pip config get global.index-url 2>/dev/null)}; \
	env $${index:+UV_INDEX_URL="$${UV_INDEX_URL:-$$index}"}

# The lock file gives the versions, and the user's own index settings give the source.
# JupyterLab would bring rfc3987-syntax, which nothing uses and which adds seconds to each `import jsonschema`.
define install
	$(UV) export --quiet --frozen $(1) --prune rfc3987-syntax --no-hashes --output-file .venv/requirements.txt
	$(WITH_INDEX) $(UV) pip $(2) .venv/requirements.txt --quiet --compile-bytecode --python $(BIN)/python
	$(BIN)/python -m compileall -q evalkit
endef

$(BIN)/python: | $(UV)
	$(UV) venv --quiet --allow-existing --python .bootstrap/bin/python .venv

.venv/.ready: pyproject.toml uv.lock | $(BIN)/python $(UV)
	$(call install,--extra lab $(RAY),sync)
	touch $@ .venv/.product

# evalkit alone, without the extras and the tools for working on it.
.venv/.product: pyproject.toml uv.lock | $(BIN)/python $(UV)
	$(call install,--no-dev,install --no-deps -r)
	touch $@

demo: .venv/.product
	$(BIN)/evalkit demo --out results/demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Run after a change to a format or a check.
schemas: setup
	$(BIN)/python -m evalkit.jobs.schemas schemas
	$(BIN)/python scripts/check_table.py docs/checks.md

# Your copies of the notebooks are in work/, which shares results/ with the checkout.
lab: setup
	$(BIN)/evalkit init work >/dev/null
	mkdir -p results && { test -e work/results || ln -s ../results work/results; }
	$(BIN)/evalkit lab work -- $(JUPYTER)

# Every release, twenty killed sweeps, and the other tests that are too long for CI.
test-slow: setup
	$(BIN)/pytest -m slow --numprocesses 2

# The tests, with each dependency at the lowest version that pyproject.toml allows.
.PHONY: test-floors
test-floors: $(UV)
	$(UV) venv --quiet --clear --python .bootstrap/bin/python .venv-floors
	$(WITH_INDEX) $(UV) pip install --quiet --python .venv-floors --resolution lowest-direct -e ".[lab,ray]" \
		"pytest>=8.3" "pytest-xdist>=3.6" "hypothesis>=6.130" "playwright>=1.50" "statsmodels>=0.14.2"
	.venv-floors/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(TESTS)

bench: setup
	@status=0; for benchmark in benchmarks/bench_*.py; do \
		echo "== $$benchmark"; $(BIN)/python $$benchmark || status=1; \
	done; exit $$status

# Shows that the hunter finds fixed bugs and planted faults with no hint, in ten minutes each at most.
.PHONY: prove-hunt
prove-hunt: setup
	$(BIN)/python benchmarks/prove_hunt.py

# Shows how often a draft's suspect lines lie in the function that the fix changes.
.PHONY: prove-suspects
prove-suspects: setup
	$(BIN)/python benchmarks/prove_suspects.py

# The faults that hunts found: their first bad releases, patches and drafts. Run again, either target resumes.
.PHONY: found publish-found
found: setup
	$(BIN)/python scripts/found_faults.py results/found

publish-found: setup
	$(BIN)/python scripts/found_faults.py results/found --publish

# The same for the Rust front end. It reads both published matrices.
.PHONY: rust-faults
rust-faults: setup
	$(BIN)/python scripts/rust_faults.py results/rust-faults --publish

# Shows that the checks catch right replies that are spoiled in one way each.
.PHONY: prove-checks
prove-checks: setup
	$(BIN)/python benchmarks/prove_checks.py

# Shows that costs raise no false alarm on a busy machine.
.PHONY: prove-cost
prove-cost: setup
	$(BIN)/python benchmarks/prove_cost.py

# Shows that an audit finds the catalog's bugs in a log. It installs several releases, and resumes.
.PHONY: prove-audit
prove-audit: setup
	$(BIN)/python benchmarks/prove_audit.py --out results/prove-audit

# The catalog on the last release of each minor version. Run again, either target resumes. Add FRONTEND=rust for Rust.
FRONTEND ?= python
MATRIX ?= results/matrix-$(FRONTEND)
.PHONY: publish-matrix
matrix: setup
	$(BIN)/python scripts/matrix.py $(MATRIX) --frontend $(FRONTEND)

publish-matrix: setup
	$(BIN)/python scripts/matrix.py $(MATRIX) --frontend $(FRONTEND) --publish results/published

# Kills a sweep at twenty seeded moments, and checks that no trial is lost or doubled.
.PHONY: test-kill
test-kill: setup
	$(BIN)/pytest -m slow tests/sweeps/test_kill.py

# Each published model's own turns through its parsers, on the newest release. Run again, either target resumes.
ROUND_TRIP ?= results/round-trip-$(FRONTEND)
.PHONY: round-trip publish-round-trip
round-trip: setup
	$(BIN)/python scripts/round_trip.py $(ROUND_TRIP) --frontend $(FRONTEND)

publish-round-trip: setup
	$(BIN)/python scripts/round_trip.py $(ROUND_TRIP) --frontend $(FRONTEND) --publish results/published

# A small real model's rates on two releases, and 50 of its replies replayed. Run again, either target resumes.
REAL_WEIGHTS ?= results/real-weights
.PHONY: real-weights publish-real-weights
real-weights: setup
	$(BIN)/python scripts/real_weights.py $(REAL_WEIGHTS)

publish-real-weights: setup
	$(BIN)/python scripts/real_weights.py $(REAL_WEIGHTS) --publish results/published

# vLLM's own recipes on the newest release and the one before. It takes about an hour, and resumes.
BOARD ?= results/board
.PHONY: board publish-board
board: setup
	$(BIN)/python scripts/board.py $(BOARD)

publish-board: setup
	$(BIN)/python scripts/board.py $(BOARD) --publish
