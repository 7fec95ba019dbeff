#!/usr/bin/env bash
# Runs check_tiers.cpp on every tier, from an x86-64 Linux host with AVX2.
# Needs Debian's qemu-user, g++-aarch64-linux-gnu and libsimde-dev.
set -euo pipefail
cd "$(dirname "$0")/../.."

build() {
  cmake -S tests/native -B "build/tiers/$1" --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "build/tiers/$1" --parallel 4 >/dev/null
}

build x86
build simde -DEMULATE_VNNI=ON
build arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

read -r _ digest < <(build/tiers/x86/check_tiers)

# expect TIER COMMAND...: the command picks that tier, and gets the host's results.
expect() {
  local output
  output=$("${@:2}" 2> >(grep -v "TCG doesn't support" >&2)) || true
  echo "$output    ${*:2}"
  [[ $output == "$1 $digest" ]] || { echo "expected: $1 $digest" >&2; exit 1; }
}

expect baseline qemu-x86_64 -cpu Nehalem build/tiers/x86/check_tiers
expect avx2 qemu-x86_64 -cpu Haswell build/tiers/x86/check_tiers
expect avx512 build/tiers/simde/check_tiers
expect baseline qemu-aarch64 -cpu cortex-a53 build/tiers/arm/check_tiers
expect neon qemu-aarch64 -cpu neoverse-n1 build/tiers/arm/check_tiers

# The installed modules, too, must hold no instruction that an old CPU lacks.
qemu-x86_64 -cpu Nehalem "$(command -v python)" -m pytest -q tests/neighbors/test_hard_cases.py
