//! Formats floats as `core` does, with a tenth of the code: that of `core` is tuned for speed on the
//! host, and takes many seconds to compile for a GPU. See `panic` for the names.

use crate::digits::{Digits, Float, Length};
use core::fmt::{Alignment, Formatter, Result, Write};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Display,
    Debug,
    /// With this letter.
    Exponent(u8),
}

macro_rules! formats {
    ($float:ident: $($name:ident = $trait:literal, $style:expr;)*) => {$(
        #[unsafe(export_name = concat!(
            "lockstep.replace:<", stringify!($float), " as core::fmt::", $trait, ">::fmt"
        ))]
        fn $name(x: &$float, formatter: &mut Formatter) -> Result {
            let is_extreme = *x != 0.0 && (x.abs() < 1e-4 || x.abs() >= 1e16);
            format(Float::from(*x), $style, is_extreme, formatter)
        }
    )*};
}

formats! { f32:
    display_f32 = "Display", Style::Display;
    debug_f32 = "Debug", Style::Debug;
    lower_f32 = "LowerExp", Style::Exponent(b'e');
    upper_f32 = "UpperExp", Style::Exponent(b'E');
}

formats! { f64:
    display_f64 = "Display", Style::Display;
    debug_f64 = "Debug", Style::Debug;
    lower_f64 = "LowerExp", Style::Exponent(b'e');
    upper_f64 = "UpperExp", Style::Exponent(b'E');
}

/// Counts characters, and writes them if it has a formatter.
struct Sink<'a, 'b> {
    formatter: Option<&'a mut Formatter<'b>>,
    count: usize,
    result: Result,
}

impl Sink<'_, '_> {
    #[inline(never)]
    fn repeat(&mut self, character: char, times: usize) {
        self.count += times;
        let Some(formatter) = &mut self.formatter else { return };
        for _ in 0..times {
            self.result = self.result.and_then(|()| formatter.write_char(character));
        }
    }

    fn put(&mut self, byte: u8) {
        self.repeat(byte.into(), 1);
    }
}

/// The number without its sign.
#[inline(never)]
fn write_body(sink: &mut Sink, x: &Float, digits: &Digits, style: Style, precision: Option<i32>) {
    if let Some(name) = x.name {
        return name.iter().for_each(|&byte| sink.put(byte));
    }
    let whole = if let Style::Exponent(_) = style { 1 } else { digits.point };
    let least = i32::from(style == Style::Debug);
    let end = whole + precision.unwrap_or((digits.count - whole).max(least));
    for at in (whole - 1).min(0)..end {
        if at == whole {
            sink.put(b'.');
        }
        sink.put(digits.get(at));
    }
    let Style::Exponent(letter) = style else { return };
    let exponent = digits.point - 1;
    sink.put(letter);
    sink.repeat('-', usize::from(exponent < 0));
    for unit in [100, 10, 1] {
        if unit == 1 || exponent.unsigned_abs() >= unit {
            sink.put(b'0' + (exponent.unsigned_abs() / unit % 10) as u8);
        }
    }
}

#[cold]
#[inline(never)]
fn format(x: Float, mut style: Style, is_extreme: bool, formatter: &mut Formatter) -> Result {
    let precision = formatter.precision().map(|places| places as i32);
    if style == Style::Debug && precision.is_none() && is_extreme {
        style = Style::Exponent(b'e');
    }
    let mut digits = Digits::new();
    digits.generate(
        &x,
        match (precision, style) {
            (None, _) => Length::Shortest,
            (Some(places), Style::Exponent(_)) => Length::Significant(places + 1),
            (Some(places), _) => Length::Places(places),
        },
    );
    let sign = if x.is_negative { '-' } else { '+' };
    let signs = usize::from(x.name != Some(b"NaN") && (x.is_negative || formatter.sign_plus()));

    let mut sink = Sink { formatter: None, count: signs, result: Ok(()) };
    write_body(&mut sink, &x, &digits, style, precision);
    let padding = formatter.width().unwrap_or(0).saturating_sub(sink.count);
    let (before, zeros) = match formatter.align() {
        _ if formatter.sign_aware_zero_pad() => (0, padding),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (padding / 2, 0),
        _ => (padding, 0),
    };
    let fill = formatter.fill();
    sink.formatter = Some(formatter);
    sink.repeat(fill, before);
    sink.repeat(sign, signs);
    sink.repeat('0', zeros);
    write_body(&mut sink, &x, &digits, style, precision);
    sink.repeat(fill, padding - before - zeros);
    sink.result
}
