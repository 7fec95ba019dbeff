# Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
CPP := $(shell find cpp tests/native -name '*.cpp' -o -name '*.h')
KERNEL_SOURCES := $(shell find cpp src -type f) CMakeLists.txt setup.py pyproject.toml

.PHONY: demo test bench lint format sanitize test-tiers test-installs clean
.PRECIOUS: .venv/group-%

demo: .venv/built
	@$(BIN)/fastml demo

test: .venv/built .venv/group-test
	$(BIN)/python -m pytest $(ARGS)

bench: .venv/built .venv/group-bench
	$(BIN)/python -m pytest bench $(ARGS)

lint: .venv/built .venv/group-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/cython-lint src
	@$(BIN)/clang-format --dry-run --Werror $(CPP)

format: .venv/group-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(CPP)

sanitize: .venv/group-dev .venv/group-test
	tests/native/check_sanitizers.sh

test-tiers: .venv/built .venv/group-dev .venv/group-test
	tests/native/check_tiers.sh

test-installs: .venv/group-dev
	tests/check_installs.sh

clean:
	rm -rf .venv build dist fastml/_kernels/*.so *.egg-info

.venv/created:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q 'pip>=25.1'
	@touch $@

.venv/built: $(KERNEL_SOURCES) | .venv/created
	@echo "Compiling the kernels, which takes about a minute"
	@$(BIN)/python -m pip install -e . >.venv/build.log 2>&1 || { cat .venv/build.log; exit 1; }
	@touch $@

.venv/group-%: pyproject.toml | .venv/created
	$(BIN)/python -m pip install -q --group $*
	@touch $@
