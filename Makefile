PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --no-compile
BUILD_INPUTS := pyproject.toml setup.py $(wildcard $(addprefix src/kinsvm/*/*.,pyx pxd h))
OLDEST := numpy==2.0.* scipy==1.15.* scikit-learn==1.6.*

.PHONY: demo test lint unit test-oldest check-install clean

demo: $(VENV)/.installed
	$(BIN)/kinsvm demo

test: lint unit

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: $(VENV)/.developing
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto

test-oldest:
	$(MAKE) unit VENV=.venv-oldest PINS="$(OLDEST)"

check-install:
	PYTHON=$(PYTHON) .ci/check-install

clean:
	rm -rf .venv* build dist src/*.egg-info src/kinsvm/*/*.so

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) "pip>=25.1"

$(VENV)/.installed: $(BUILD_INPUTS) | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.developing: $(BUILD_INPUTS) | $(BIN)/pip
	$(INSTALL) --editable ".[chem,dask,embed]" --group test --group lint $(PINS)
	touch $@ $(VENV)/.installed
