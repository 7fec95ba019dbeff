# Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
CPP := $(shell find cpp tests/native -name '*.cpp' -o -name '*.h')
SLOW_CHECKS := test-installs test-sql test-tiers sanitize sanitize-threads

# With paths relative to the checkout, ccache serves every clone and worktree from one cache.
export CMAKE_CXX_COMPILER_LAUNCHER ?= $(if $(shell command -v ccache 2>/dev/null),ccache)
export CCACHE_BASEDIR := $(CURDIR)

# The idle threads of FAISS and OpenBLAS spin, on the cores that the other test workers need.
test sanitize sanitize-threads: export OMP_WAIT_POLICY := passive
test sanitize sanitize-threads: export OPENBLAS_NUM_THREADS := 1

.PHONY: demo kernels test test-sklearn bench lint format check check-all $(SLOW_CHECKS) clean
.PRECIOUS: .venv/group-%
# The rules share one .venv, and the compiler and the tests use every core already.
.NOTPARALLEL:

demo: kernels
	@$(BIN)/fastml demo

kernels: .venv/installed build/release/build.ninja
	@$(BIN)/cmake --build build/release
	@$(BIN)/cmake --install build/release --prefix . >/dev/null

# One worker runs all of a file, so that a module's fixtures, such as Dask's cluster, start once.
test: kernels .venv/group-test
	$(BIN)/python -m pytest -n auto --maxprocesses 8 --dist loadfile $(ARGS)

# scikit-learn's own tests, on fastml's classes. Its settings for pytest apply, and not fastml's.
test-sklearn: kernels .venv/group-test
	MPLBACKEND=agg $(BIN)/python -m pytest -c /dev/null -p no:cacheprovider -q --tb=no -r N -W ignore \
	  -p tests.sklearn_suite.plugin --pyargs sklearn.neighbors.tests sklearn.tree.tests $(ARGS)

bench: kernels .venv/group-bench
	$(BIN)/python -m pytest bench $(ARGS)

lint: .venv/installed .venv/group-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/cython-lint src
	@$(BIN)/clang-format --dry-run --Werror $(CPP)

format: .venv/group-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(CPP)

check: lint test
	@due=$$($(BIN)/python -m tests.slow_checks due) && { [ -z "$$due" ] || $(MAKE) $$due; }

check-all: lint test $(SLOW_CHECKS)

test-installs: .venv/group-dev
test-sql: kernels .venv/group-test .venv/group-sql
test-tiers: kernels .venv/group-test
sanitize sanitize-threads: .venv/installed .venv/group-build .venv/group-test
$(SLOW_CHECKS):
	$(BIN)/python -m tests.slow_checks run $@

clean:
	rm -rf .venv build dist fastml/_kernels/*.so *.egg-info

.venv/created:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q 'pip>=25.1'
	@touch $@

.venv/installed: pyproject.toml setup.py | .venv/created
	FASTML_SKIP_KERNELS=1 $(BIN)/python -m pip install -e . >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

.venv/group-%: pyproject.toml | .venv/created
	$(BIN)/python -m pip install -q --group $*
	@touch $@

.venv/group-test .venv/group-bench: .venv/gensim
.venv/gensim: tests/install_gensim.sh | .venv/created
	$<
	@touch $@

# sklearn-compat declares that it needs an older scikit-learn, but works with this one.
.venv/group-test: .venv/imbalanced-learn
.venv/imbalanced-learn: | .venv/created
	$(BIN)/python -m pip install -q --no-deps 'imbalanced-learn>=0.14.2' 'sklearn-compat>=0.1.6'
	@touch $@

build/release/build.ninja: .venv/group-build
	@$(BIN)/cmake --fresh -S . -B $(@D) -G Ninja -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" \
	  -Dpybind11_DIR="$$($(BIN)/python -m pybind11 --cmakedir)" >/dev/null
