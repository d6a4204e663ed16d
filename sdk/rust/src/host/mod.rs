//! The host's side: buffers and launches, over the CUDA driver API.

mod argument;
mod buffer;
mod driver;
mod launch;
mod shape;
mod stream;
mod tensor_map;

pub use argument::Argument;
pub use buffer::Buffer;
pub use launch::Launch;
pub use shape::{Extent, Shape};
pub use stream::{Event, Stream};
pub use tensor_map::TensorMap;

use std::fmt;

/// What went wrong in a call of the driver or in a kernel.
#[derive(Clone)]
pub struct Error(String);

/// The result of a call that uses the device.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The same as `Display`, since this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
