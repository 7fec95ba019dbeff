#!/usr/bin/env bash
# Runs tests on kernels built with GCC's sanitizers.
#   address: most tests, under the address and undefined-behaviour sanitizers
#   threads: the tests of threads, under the thread sanitizer
# Further arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$PWD/build/sanitize-$1

case $1 in
  address)
    flags="-D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,float-cast-overflow"
    runtime=libasan.so
    # Python itself leaks, and the sanitizer's own memory would fail the tests of size.
    export ASAN_OPTIONS=detect_leaks=0
    tests=(tests/{base,ensemble,models,neighbors,play,recommend,text,tree,words})
    selection="not distance_matrix and not memory and not test_scorer.py and not test_treebanks.py"
    ;;
  threads)
    flags=-fsanitize=thread
    runtime=libtsan.so
    export TSAN_OPTIONS="halt_on_error=1 suppressions='$PWD/tests/native/thread_suppressions.txt'"
    # The deadlock detector follows 64 locks, and Polars takes more when a subprocess starts.
    TSAN_OPTIONS+=" detect_deadlocks=0"
    # The sanitizer cannot see how OpenBLAS's own threads synchronise.
    export OPENBLAS_NUM_THREADS=1
    # Polars' allocator starts threads behind the sanitizer's back, which crashes it.
    export _RJEM_MALLOC_CONF=background_thread:false
    # word2vec is absent because its threads update the vectors without locks, by design.
    tests=(tests/{base,ensemble,neighbors,play,recommend,text,tree})
    # The sanitizer ends a child that starts a thread after a fork from a process with threads.
    selection="(thread or test_concurrency.py) and not fork and not test_scorer.py"
    ;;
  *)
    echo "usage: $0 address|threads [pytest's arguments]" >&2
    exit 2
    ;;
esac

cmake -S . -B "$target/cmake" -G Ninja -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Sanitize \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -fno-sanitize-recover=all $flags" \
  -DPython_EXECUTABLE="$(command -v python)" \
  -Dpybind11_DIR="$(python -m pybind11 --cmakedir)" >/dev/null
cmake --build "$target/cmake" -- --quiet
rm -rf "$target/fastml" "$target/tests"
cp -r fastml tests pyproject.toml "$target"
rm -f "$target"/fastml/_kernels/*.so
cmake --install "$target/cmake" --prefix "$target" >/dev/null

export FASTML_DATA=${FASTML_DATA:-$PWD/../shared/data}
# Otherwise a child process that starts in another folder would import the plain kernels.
export PYTHONPATH=$target
cd "$target"
LD_PRELOAD="$(g++ -print-file-name=$runtime) $(g++ -print-file-name=libstdc++.so)" \
  python -m pytest -q --capture=sys -n auto --maxprocesses 8 --dist worksteal \
  --max-worker-restart 0 "${tests[@]}" -k "$selection" "${@:2}"
