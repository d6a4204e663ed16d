//! GPU kernels in stable Rust, for NVIDIA and AMD.
//!
//! ```ignore
//! use lockstep::{Buffer, Output, Shape, kernel, thread};
//!
//! #[kernel]
//! fn double(input: &[f32], mut output: Output<f32>) {
//!     if let Some(mine) = output.own() {
//!         *mine = 2.0 * input[thread::global_index()];
//!     }
//! }
//!
//! fn main() -> lockstep::Result<()> {
//!     let input = Buffer::from_slice(&[1.0, 2.0, 3.0])?;
//!     let mut output = Buffer::filled(0.0, 3)?;
//!     double::launch(Shape::covering(3, 32), &input, &mut output)?;
//!     println!("{:?}", output.to_vec()?);
//!     Ok(())
//! }
//! ```
//!
//! `lockstep` compiles such a file twice: for the host, and with `--cfg lockstep_device` on this
//! crate for the GPU. Because this crate uses `std`, methods such as `f32::sqrt` are there even in
//! a `#![no_std]` file.
#![warn(missing_docs)]

mod atomic;
pub mod cluster;
#[cfg(lockstep_device)]
mod digits;
#[cfg(lockstep_device)]
mod float_text;
mod host;
pub mod math;
mod operations;
mod output;
#[cfg(lockstep_device)]
mod panic;
mod parameter;
mod print;
mod ptx;
mod shared;
#[cfg(lockstep_device)]
mod stand_ins;
#[cfg(lockstep_device)]
mod text;
pub mod thread;
pub mod wave;

pub use atomic::{AtomicF32, AtomicF64};
pub use host::{Argument, Buffer, Error, Event, Extent, Result, Shape, Stream, TensorMap};
pub use lockstep_macros::kernel;
pub use output::{Output, Output2d};
pub use ptx::is_nvidia;
pub use shared::dynamic_shared;
pub use thread::barrier;

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::host::Launch;
    pub use crate::operations::{begin_kernel, only_in_a_kernel, parameter, shared};
    #[cfg(lockstep_device)]
    pub use crate::operations::{inline_ptx, printf};
    pub use crate::parameter::*;
    pub use crate::print::print;
    pub use crate::ptx::constraint;
}
