#!/usr/bin/env bash
# Runs clippy on both sides of the lockstep crate, and on each program that uses it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

out=build/clippy
mkdir -p $out
clippy() { clippy-driver --edition 2024 -D warnings -L $out --out-dir $out "$@"; }
crate() { clippy --crate-type lib --crate-name lockstep --extern lockstep_macros --emit metadata "$@"; }

clippy --crate-type proc-macro --crate-name lockstep_macros --extern proc_macro \
  sdk/rust/macros/src/lib.rs
crate --cfg lockstep_device sdk/rust/src/lib.rs
crate sdk/rust/src/lib.rs

status=0
example=examples/rust/cargo
clippy --crate-type lib --crate-name geometry --emit metadata $example/geometry/src/lib.rs
clippy --crate-type lib --crate-name plot --extern lockstep --extern geometry --emit metadata \
  $example/src/lib.rs
clippy --extern lockstep --extern geometry --extern plot --emit metadata $example/src/main.rs
clippy --test --extern lockstep --extern plot --emit metadata tests/lit/rust/Inputs/racy_test.rs
for file in examples/*.rs examples/rust/*.rs tests/lit/rust/Inputs/build_script/{build,src/main}.rs \
  bench/twins/*.rs tests/lit/rust/*.rs; do
  grep -q 'fn main' "$file" && type=bin || type=lib
  clippy --crate-type $type --crate-name program --extern lockstep=$out/liblockstep.rmeta \
    --emit metadata "$file" || status=1
done
exit $status
