//! Printing that works in kernels and on the host alike.

use core::fmt::Arguments;

/// Like `std::print!`, in a kernel too. There, one call's text is cut at 1,023 bytes.
#[macro_export]
macro_rules! print {
    ($($arguments:tt)*) => {
        $crate::__private::print(::core::format_args!($($arguments)*), "")
    };
}

/// Like `std::println!`, in a kernel too. There, one call's text is cut at 1,023 bytes.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($arguments:tt)*) => {
        $crate::__private::print(::core::format_args!($($arguments)*), "\n")
    };
}

/// C's `printf`, for kernels. The host does the formatting, so this adds almost no code.
///
/// ```ignore
/// unsafe { printf!("%d is %.2f\n", index as i32, f64::from(value)) };
/// ```
///
/// # Safety
/// The values must be what the format asks for: integers of 32 or 64 bits, `f64`s or pointers.
#[macro_export]
macro_rules! printf {
    ($format:expr $(, $value:expr)* $(,)?) => {
        $crate::__device_call!(printf, const { ::core::concat!($format, "\0").as_ptr() } $(, $value)*)
    };
}

/// Prints in one piece, so that the texts of different threads do not mix.
#[cfg(lockstep_device)]
#[cold]
#[inline(never)]
pub fn print(arguments: Arguments, ending: &str) {
    let mut text = crate::text::Text::<1024>::new();
    text.push_formatted(arguments);
    text.push_str(ending);
    unsafe { crate::operations::printf(const { c"%s".as_ptr().cast() }, text.finish()) };
}

/// Prints to standard output.
#[cfg(not(lockstep_device))]
pub fn print(arguments: Arguments, ending: &str) {
    std::print!("{arguments}{ending}");
}
