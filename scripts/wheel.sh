#!/usr/bin/env bash
# Writes build/lockstep_gpu-*.whl. `./dev package` installs the tools and calls this.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PWD/build/venv/bin:$PATH

rm -rf build-wheel/plain build/lockstep_gpu-*.whl
pip wheel . -q --disable-pip-version-check --no-deps --no-build-isolation \
  -C build-dir=build-wheel -w build-wheel/plain

# This adds the small libraries that a machine may lack. LLVM's shared ones serve only the compiler,
# and come with clang's package.
auditwheel repair build-wheel/plain/*.whl -w build --exclude 'libLLVM*' --exclude 'libMLIR*' \
  --exclude 'libclang-cpp*' --exclude 'libcuda*' 2> build-wheel/repair.log ||
  { cat build-wheel/repair.log >&2; exit 1; }
ls build/lockstep_gpu-*.whl
