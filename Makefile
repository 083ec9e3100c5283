PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
AGENT_CLIENTS ?= build/agents

.PHONY: demo test test-agents lint clean

demo: .venv-demo/installed
	.venv-demo/bin/hardwon demo

test: lint
	$(BIN)/pytest -q -n auto

# Linux only. AGENT_CLIENTS may name a folder whose node_modules already holds the clients.
test-agents: $(VENV)/installed $(AGENT_CLIENTS)/node_modules
	AGENT_CLIENTS=$(AGENT_CLIENTS) $(BIN)/pytest -v tests/agents

lint: $(VENV)/installed build/types/hardwon
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=build/types $(BIN)/lint-imports

clean:
	rm -rf .venv .venv-* build dist *.egg-info

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install -q -e .
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev]'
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
