//! A lone kernel's arguments must have its parameters' types, and a zero byte is printed too.
// RUN: lockstep run %s --arg 'f32[2]' --arg u64=2 --arg f32=1 | tr '\0' 0 | FileCheck %s
// RUN: %status 2 lockstep run %s --arg 'f64[2]' --arg u64=2 --arg f32=1 2>&1 | grep 'buffer of f32'
// RUN: %status 2 lockstep run %s --arg 'f32[2]' --arg u64=2 --arg i32=1 2>&1 | grep 'takes f32'
// CHECK: a0b 2
#![no_std]

#[lockstep::kernel]
pub fn show(values: &[f32], step: f32) {
    lockstep::println!("a\0b {}", values.len() as f32 * step);
}
