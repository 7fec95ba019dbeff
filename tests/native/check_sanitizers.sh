#!/usr/bin/env bash
# Runs the tests on kernels built with GCC's address and undefined-behaviour sanitizers.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$PWD/build/sanitized

cmake -S . -B "$target/cmake" -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Sanitize \
  -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all \
    -fsanitize=address,undefined,float-cast-overflow" \
  -DPython_EXECUTABLE="$(command -v python)" \
  -Dpybind11_DIR="$(python -m pybind11 --cmakedir)" >/dev/null
cmake --build "$target/cmake" --parallel 4 >/dev/null
rm -rf "$target/fastml" "$target/tests"
cp -r fastml tests pyproject.toml "$target"
rm -f "$target"/fastml/_kernels/*.so
cmake --install "$target/cmake" --prefix "$target" >/dev/null

# Python itself leaks, and the sanitizer's own memory would fail the tests of size.
export FASTML_DATA=${FASTML_DATA:-$PWD/../shared/data}
cd "$target"
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 \
  python -m pytest -q --capture=sys tests/{base,models,neighbors,recommend,tree,words} \
  -k "not distance_matrix and not memory"
