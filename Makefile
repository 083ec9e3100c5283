PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
AGENT_CLIENTS ?= build/agents
FUZZ_SCALE ?= 10
FUZZ_SEED ?= 0

.PHONY: demo test test-agents test-browser fuzz report-format report-picture lint snapshots bench clean

demo: .venv-demo/installed
	.venv-demo/bin/hardwon demo

test: lint
	$(BIN)/pytest -q -n auto --dist worksteal

fuzz: $(VENV)/installed
	FUZZ_SCALE=$(FUZZ_SCALE) FUZZ_SEED=$(FUZZ_SEED) $(BIN)/pytest -q -n auto \
		tests/fuzz tests/faults $$(grep -rl --include='*.py' 'from fuzz' tests/deriver)

# Linux only. AGENT_CLIENTS may name a folder whose node_modules already holds the clients.
test-agents: $(VENV)/installed $(AGENT_CLIENTS)/node_modules
	AGENT_CLIENTS=$(AGENT_CLIENTS) $(BIN)/pytest -v tests/agents

# In Chromium and in Firefox. One that is not on PATH with its driver is reported as skipped.
test-browser: $(VENV)/browser-tests
	$(BIN)/pytest -v -rs tests/browser

report-format:
	npx --yes prettier@3.10.3 --print-width 100 --write cli/report/*.js cli/report/*.css

report-picture: $(VENV)/browser-tests
	PYTHONPATH=tests $(BIN)/python -m browser.picture

lint: $(VENV)/installed build/types/hardwon
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	PYTHONPATH=build/types $(BIN)/lint-imports

# Rewrites docs/commands.md and the snapshot of the public API.
snapshots: $(VENV)/installed
	$(BIN)/python tests/surface.py

# Times an installed copy, with its bytecode compiled. It needs npm, and about fifteen minutes.
bench: build/mulch/node_modules
	rm -rf build/lib
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install -q -c constraints.txt --force-reinstall .
	.venv-bench/bin/python benchmarks/startup.py
	.venv-bench/bin/python benchmarks/other_stores.py
	.venv-bench/bin/python benchmarks/speed.py build/mulch/node_modules/.bin

build/mulch/node_modules:
	npm install --prefix $(@D) --no-audit --no-fund @os-eco/mulch-cli@0.10.7 bun@1.5.0

clean:
	rm -rf .venv .venv-* build dist *.egg-info

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install -q -e .
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q --no-compile -c constraints.txt -e '.[dev]'
	touch $@

$(VENV)/browser-tests: $(VENV)/installed
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[browser-tests]'
	touch $@

build/agents/node_modules: tests/agents/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@

# mypy and import-linter need the dotted path to exist on disk.
build/types/hardwon:
	mkdir -p $@
	ln -s ../../../ledger ../../../deriver ../../../cli $@
