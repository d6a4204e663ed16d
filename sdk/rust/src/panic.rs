//! Panics on the device: report the message and its place, and stop the launch.
//!
//! The compiler puts a function named `lockstep.replace:PATH` in the place of the library's PATH,
//! if their types agree. `rust_begin_unwind` alone would do, but through it every bounds check
//! would bring in `core::fmt`. The last parameter of the others is `#[track_caller]`'s hidden one.

use crate::operations;
use crate::text::Text;
use core::fmt::{Arguments, Debug};
use core::panic::{Location, PanicInfo};

type Message = Text<512>;

/// In a template, these bytes stand for the two numbers.
const FIRST: u8 = 1;
const SECOND: u8 = 2;

#[inline(always)]
fn stop(message: &mut Message, place: &Location) -> ! {
    let mut file = Text::<256>::new();
    file.push_str(place.file());
    let what = const { c"panicked".as_ptr().cast() };
    unsafe { operations::fail(message.finish(), file.finish(), place.line(), what) }
}

#[cold]
#[inline(never)]
#[unsafe(export_name = "lockstep_panic")]
fn report(template: &str, first: usize, second: usize, place: &Location) -> ! {
    let mut message = Message::new();
    for byte in template.bytes() {
        match byte {
            FIRST | SECOND => message.push_number(if byte == FIRST { first } else { second }),
            _ => message.push(byte),
        }
    }
    stop(&mut message, place)
}

#[cold]
#[inline(never)]
#[unsafe(export_name = "lockstep_panic_formatted")]
fn report_formatted(pieces: &[Arguments], place: &Location) -> ! {
    let mut message = Message::new();
    pieces.iter().for_each(|&piece| message.push_formatted(piece));
    stop(&mut message, place)
}

#[unsafe(export_name = "lockstep.replace:rust_begin_unwind")]
fn begin_unwind(info: &PanicInfo) -> ! {
    report_formatted(
        &[format_args!("{}", info.message())],
        info.location().unwrap_or(Location::caller()),
    )
}

#[unsafe(export_name = "lockstep.replace:core::panicking::panic_fmt")]
fn panic_fmt(message: Arguments, place: &Location) -> ! {
    match message.as_str() {
        Some(text) => report(text, 0, 0, place),
        None => report_formatted(&[message], place),
    }
}

#[unsafe(export_name = "lockstep.replace:core::panicking::panic_nounwind_fmt")]
fn panic_nounwind_fmt(message: Arguments, _: bool, place: &Location) -> ! {
    panic_fmt(message, place)
}

#[unsafe(export_name = "lockstep.replace:core::panicking::panic")]
fn panic(message: &str, place: &Location) -> ! {
    report(message, 0, 0, place)
}

#[unsafe(export_name = "lockstep.replace:core::option::expect_failed")]
fn expect_failed(message: &str, place: &Location) -> ! {
    report(message, 0, 0, place)
}

#[unsafe(export_name = "lockstep.replace:core::panicking::panic_bounds_check")]
fn bounds_check(index: usize, length: usize, place: &Location) -> ! {
    report("index out of bounds: the len is \x02 but the index is \x01", index, length, place)
}

#[unsafe(export_name = "lockstep.replace:core::slice::index::slice_index_fail")]
fn slice_index_fail(start: usize, end: usize, length: usize, place: &Location) -> ! {
    let (template, first, second) = if start > length {
        ("range start index \x01 out of range for slice of length \x02", start, length)
    } else if start > end {
        ("slice index starts at \x01 but ends at \x02", start, end)
    } else {
        ("range end index \x01 out of range for slice of length \x02", end, length)
    };
    report(template, first, second, place)
}

#[unsafe(export_name = "lockstep.replace:core::panicking::assert_failed_inner")]
fn assert_failed(
    kind: u8,
    left: &dyn Debug,
    right: &dyn Debug,
    message: Option<Arguments>,
    place: &Location,
) -> ! {
    // The library nests one format in another, which would make `core::fmt` recursive.
    report_formatted(
        &[
            match kind {
                0 => format_args!("assertion `left == right` failed"),
                1 => format_args!("assertion `left != right` failed"),
                _ => format_args!("assertion `left matches right` failed"),
            },
            if message.is_some() { format_args!(": ") } else { format_args!("") },
            message.unwrap_or(format_args!("")),
            format_args!("\n  left: {left:?}\n right: {right:?}"),
        ],
        place,
    )
}
