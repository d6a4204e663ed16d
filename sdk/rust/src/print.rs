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
