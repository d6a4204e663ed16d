use super::Buffer;
use crate::{AtomicF32, AtomicF64, Output, Output2d};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};

/// What the host can pass for a kernel's parameter of type `P`.
///
/// # Safety
/// This is implemented only here.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a kernel parameter of type `{P}`",
    note = "pass `&buffer` for what the kernel reads, and `&mut buffer` for what it changes",
    note = "an Output2d takes `(&mut buffer, width)`"
)]
pub unsafe trait Argument<P> {
    /// `None` if this is a `P` and not a buffer.
    #[doc(hidden)]
    fn elements(&self) -> Option<Elements>;
}

pub struct Elements {
    pub address: u64,
    pub length: usize,
    /// Of a row, for an [`Output2d`].
    pub width: usize,
}

unsafe impl<T: Copy> Argument<T> for T {
    fn elements(&self) -> Option<Elements> {
        None
    }
}

unsafe impl<T: Copy> Argument<Output2d<T>> for (&mut Buffer<T>, usize) {
    fn elements(&self) -> Option<Elements> {
        Some(Elements { address: self.0.as_ptr() as u64, length: self.0.len(), width: self.1 })
    }
}

macro_rules! buffers {
    ([$($generics:tt)*] $buffer:ty => $parameter:ty $(, $more:ty)*) => {
        unsafe impl<$($generics)*> Argument<$parameter> for $buffer {
            fn elements(&self) -> Option<Elements> {
                Some(Elements { address: self.as_ptr() as u64, length: self.len(), width: 0 })
            }
        }
        buffers!([$($generics)*] $buffer => $($more),*);
    };
    ($generics:tt $buffer:ty =>) => {};
}

buffers!([T: Copy] &Buffer<T> => &[T], &T, *const T);
buffers!([T: Copy] &mut Buffer<T> => Output<T>, &mut [T], &mut T, *mut T);
buffers!([] &mut Buffer<u32> => &[AtomicU32], &AtomicU32);
buffers!([] &mut Buffer<i32> => &[AtomicI32], &AtomicI32);
buffers!([] &mut Buffer<u64> => &[AtomicU64], &AtomicU64);
buffers!([] &mut Buffer<i64> => &[AtomicI64], &AtomicI64);
buffers!([] &mut Buffer<usize> => &[AtomicUsize], &AtomicUsize);
buffers!([] &mut Buffer<f32> => &[AtomicF32], &AtomicF32);
buffers!([] &mut Buffer<f64> => &[AtomicF64], &AtomicF64);
