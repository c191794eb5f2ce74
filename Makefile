# Each target installs what it needs. They need Python 3.11 and make; `make PYTHON=...` names the interpreter.
PYTHON ?= $(shell for name in python3.11 python3 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
VENV ?= .venv
LEROBOT_VENV ?= .venv-lerobot
BPY_VENV ?= .venv-bpy
DEMO ?= out/demo
BIN = $(VENV)/bin
INSTALLED = $(VENV)/.installed
PYTEST = $(BIN)/python -m pytest -n auto --maxprocesses 8 --dist loadscope
# Without bytecode, each of the many processes that the checks start would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help install install-dev blender demo test test-slow lint format check-lerobot check-installs pins

help: ## List these targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "make %-16s%s\n", $$1, $$2 }'

install: $(INSTALLED) ## Install Rigfarm into .venv, editable.

install-dev: $(INSTALLED)-dev ## The same, with every extra and the tools for checking it.

blender: $(BPY_VENV)/.installed ## Install Blender for the cycles renderer into .venv-bpy. `make test` then uses it.
	@echo 'export RIGFARM_BLENDER="$(abspath $(BPY_VENV))/bin/python"'

demo: $(INSTALLED) ## Make four three-camera episodes under out/, and print the path of their report.
	@$(BIN)/rigfarm run stack-cups --rig piper-dual --out "$(DEMO)" -n 4

test test-slow: export RIGFARM_BLENDER ?= $(abspath $(wildcard $(BPY_VENV)/bin/python))
test: $(INSTALLED)-dev ## Run the tests, but for the slow ones.
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: $(INSTALLED)-dev ## Run the long tests from end to end.
	$(PYTEST) -m slow $(ARGS)

lint: $(INSTALLED)-dev ## Check style, types and the layers of imports.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)-dev ## Mend what ruff can.
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

check-lerobot: $(INSTALLED) $(LEROBOT_VENV)/3.0/.installed $(LEROBOT_VENV)/2.1/.installed ## Decode every frame of a new farm with LeRobot's own readers.
	bash .ci/check-lerobot $(BIN)/rigfarm $(LEROBOT_VENV)/3.0/bin/python $(LEROBOT_VENV)/2.1/bin/python

check-installs: $(INSTALLED)-dev ## Run Rigfarm outside the checkout, from a wheel and from the git URL of HEAD.
	bash .ci/check-installs $(BIN)/python

pins: $(BIN)/python ## Rewrite constraints.txt with the newest versions that pyproject.toml allows.
	$(BIN)/python .ci/pins.py

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Python 3.11 was not found. Run: make PYTHON=/path/to/python3.11" >&2; exit 1; }
	"$(PYTHON)" -m venv "$(VENV)"

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

$(INSTALLED)-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $(INSTALLED) $@

$(LEROBOT_VENV)/%/.installed: .ci/install-lerobot | $(INSTALLED)
	bash .ci/install-lerobot $(BIN)/python "$(@D)" $*
	@touch $@

$(BPY_VENV)/.installed: | $(BIN)/python
	$(BIN)/python -m venv "$(@D)"
	"$(@D)/bin/python" -m pip install --quiet bpy==5.0.1
	@touch $@
