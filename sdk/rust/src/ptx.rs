//! Inline PTX.

use crate::operations;

/// Whether the kernel is compiled for an NVIDIA GPU. The branch that is not taken is not compiled,
/// so it may hold [`ptx!`](crate::ptx!).
#[inline]
pub fn is_nvidia() -> bool {
    unsafe { operations::is_nvidia() }
}

/// Runs PTX instructions. `{N}` in the text stands for operand N, and all else is kept as written.
///
/// An operand is `in(value)`, `out(place)` or `inout(place)`. Its type picks the kind of register:
/// `bool`, a 16, 32 or 64-bit integer, a float or a raw pointer.
///
/// ```ignore
/// let mut sum = 0_i32;
/// unsafe { ptx!("add.s32 {0}, {1}, {2};", out(sum), in(40_i32), in(2_i32)) };
/// ```
#[macro_export]
macro_rules! ptx {
    ($text:expr $(, $direction:tt($operand:expr))* $(,)?) => {
        $crate::__ptx_operands!([const { ::core::concat!($text, "\0").as_ptr() }] $($direction($operand))*)
    };
}

/// Turns the operands, one at a time, into a constraint and an address each.
#[doc(hidden)]
#[macro_export]
macro_rules! __ptx_operands {
    ([$($done:expr),*]) => { $crate::__device_call!(inline_ptx, $($done),*) };
    ($done:tt in($value:expr) $($rest:tt)*) => {{
        let value = $value;
        $crate::__ptx_operands!($done b' ' => &raw const value; $($rest)*)
    }};
    ($done:tt out($place:expr) $($rest:tt)*) => {
        $crate::__ptx_operands!($done b'=' => &raw mut $place; $($rest)*)
    };
    ($done:tt inout($place:expr) $($rest:tt)*) => {
        $crate::__ptx_operands!($done b'+' => &raw mut $place; $($rest)*)
    };
    ([$($done:expr),*] $direction:literal => $address:expr; $($rest:tt)*) => {{
        let address = $address;
        let constraint = $crate::__private::constraint($direction, address);
        $crate::__ptx_operands!([$($done,)* constraint, address] $($rest)*)
    }};
}

/// The direction in bits 8 to 15, and below it the letter for the kind of register.
#[inline]
pub fn constraint<T: Register>(direction: u8, _: *const T) -> u32 {
    u16::from_be_bytes([direction, T::LETTER]).into()
}

#[diagnostic::on_unimplemented(message = "PTX has no register for `{Self}`")]
pub trait Register {
    const LETTER: u8;
}

macro_rules! registers {
    ($($letter:literal: $($type:ty),*;)*) => {
        $($(impl Register for $type { const LETTER: u8 = $letter; })*)*
    };
}

registers! {
    b'b': bool;
    b'h': i16, u16;
    b'r': i32, u32;
    b'l': i64, u64, isize, usize;
    b'f': f32;
    b'd': f64;
}

impl<T> Register for *const T {
    const LETTER: u8 = b'l';
}

impl<T> Register for *mut T {
    const LETTER: u8 = b'l';
}
