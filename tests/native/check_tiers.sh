#!/usr/bin/env bash
# Runs check_tiers.cpp on every tier, from an x86-64 Linux host with AVX2.
# Needs Debian's qemu-user, g++-aarch64-linux-gnu and libsimde-dev, and `make kernels` first.
set -euo pipefail
cd "$(dirname "$0")/../.."

build() {
  cmake -S tests/native -B "build/tiers/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "build/tiers/$1" -- --quiet
}

build x86_64 -DBUILT_KERNELS="$PWD/build/release/cpp/libfastml_kernels.a"
build aarch64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

read -r _ digest < <(build/tiers/x86_64/check_tiers)

# expect TIER COMMAND...: the command picks that tier, and gets the host's results.
expect() {
  local output
  output=$("${@:2}" 2> >(grep -v "TCG doesn't support" >&2)) || true
  echo "$output    ${*:2}"
  [[ $output == "$1 $digest" ]] || { echo "expected: $1 $digest" >&2; exit 1; }
}

# An emulator uses about one core, so the runs go side by side.
runs=()
start() {
  "$@" &
  runs+=($!)
}

start expect baseline qemu-x86_64 -cpu Nehalem build/tiers/x86_64/check_tiers
start expect avx2 qemu-x86_64 -cpu Haswell build/tiers/x86_64/check_tiers
start expect avx512 build/tiers/x86_64/check_simde
start expect baseline qemu-aarch64 -cpu cortex-a53 build/tiers/aarch64/check_tiers
start expect neon qemu-aarch64 -cpu neoverse-n1 build/tiers/aarch64/check_tiers

# The installed modules, too, must hold no instruction that an old CPU lacks. A kernel type that
# the host's environment forces on NumPy's OpenBLAS may hold some.
unset OPENBLAS_CORETYPE
start qemu-x86_64 -cpu Nehalem "$(command -v python)" -m pytest -q tests/neighbors/test_hard_cases.py

status=0
for run in "${runs[@]}"; do wait "$run" || status=1; done
exit $status
