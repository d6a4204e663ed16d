//! A file of kernels alone. A slice takes two arguments, its buffer and its length:
//!
//!     lockstep run examples/rust/ramp.rs --block 4 --arg f32=2.5 --arg 'f32[4]' --arg u64=4
#![no_std]

use lockstep::{Output, kernel, thread};

#[kernel]
pub fn ramp(step: f32, mut out: Output<f32>) {
    if let Some(mine) = out.own() {
        *mine = step * thread::global_index() as f32;
    }
}
