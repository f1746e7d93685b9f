PYTHON ?= python3
BIN := .venv/bin
EXTENSION := .venv/extension-built
RUST_SOURCE := Cargo.toml Cargo.lock $(shell find rust -name target -prune -o \( -name '*.rs' -o -name Cargo.toml \) -print)

# PyO3 rebuilds whenever it is pointed at another interpreter.
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python
export VIRTUAL_ENV := $(CURDIR)/.venv
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup demo test lint format docs check-installs bench fairness fuzz clean

setup: $(EXTENSION)

.venv/dev-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group dev
	touch $@

.venv/bench-installed: .venv/dev-installed
	$(BIN)/python -m pip install --quiet --group bench
	touch $@

$(EXTENSION): .venv/dev-installed $(RUST_SOURCE)
	$(BIN)/maturin develop --release --extras plot,dask
	touch $@

demo: setup
	$(BIN)/python examples/demo.py

test: setup
	cargo test --package rollwright-core
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings

format: .venv/dev-installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	cargo fmt

docs: setup
	$(BIN)/python docs/generate.py

check-installs: .venv/dev-installed
	.ci/check-installs wheel sdist git

# SAVE=file.json chooses where the run is kept. COMPARE=file.json shows the change since a saved run.
SAVE ?= .benchmarks/latest.json
bench: setup .venv/bench-installed
	mkdir -p $(dir $(SAVE))
	$(BIN)/pytest benches --quiet --benchmark-json=$(SAVE).part $(if $(COMPARE),--since=$(COMPARE)) $(ONLY:%=-k %)
	mv $(SAVE).part $(SAVE)

fairness: setup
	cargo test --release --package rollwright-core --test batch -- --ignored

SECONDS_EACH ?= 60
fuzz: setup
	$(BIN)/python rust/fuzz/seed.py
	cd rust/fuzz && for target in notation program; do \
		cargo +nightly fuzz run --fuzz-dir . $$target -- -max_total_time=$(SECONDS_EACH) || exit 1; done

clean:
	rm -rf .venv target rust/fuzz/target python/rollwright/*.so
