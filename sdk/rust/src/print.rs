//! Printing that works in kernels and on the host alike.

use core::fmt::Arguments;

/// Like `std::print!`, in a kernel too.
#[macro_export]
macro_rules! print {
    ($($arguments:tt)*) => {
        $crate::__private::print(::core::format_args!($($arguments)*), "")
    };
}

/// Like `std::println!`, in a kernel too.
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

/// Collects text, so that what different threads print does not mix unless it is long.
#[cfg(lockstep_device)]
struct Printer(crate::text::Text<1024>);

#[cfg(lockstep_device)]
impl Printer {
    #[inline(always)]
    fn flush(&mut self) {
        unsafe { crate::operations::printf(const { c"%s".as_ptr().cast() }, self.0.finish()) };
        self.0.clear();
    }
}

#[cfg(lockstep_device)]
impl core::fmt::Write for Printer {
    #[cold]
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        for byte in text.bytes() {
            if byte == 0 || self.0.is_full() {
                self.flush();
            }
            match byte {
                // It would end a C string.
                0 => unsafe { crate::operations::printf(const { c"%c".as_ptr().cast() }, 0) },
                _ => self.0.push(byte),
            }
        }
        Ok(())
    }
}

/// Prints through the device's `printf`.
#[cfg(lockstep_device)]
#[cold]
#[inline(never)]
pub fn print(arguments: Arguments, ending: &str) {
    use core::fmt::Write;
    let mut printer = Printer(crate::text::Text::new());
    // A formatter that fails has written what it could.
    _ = match arguments.as_str() {
        Some(text) => printer.write_str(text),
        None => core::fmt::write(&mut printer, arguments),
    };
    _ = printer.write_str(ending);
    printer.flush();
}

/// Prints to standard output.
#[cfg(not(lockstep_device))]
pub fn print(arguments: Arguments, ending: &str) {
    std::print!("{arguments}{ending}");
}
