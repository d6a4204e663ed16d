//! The decimal digits of a float, by Steele and White's method on long integers.
//! Nothing here can panic, because panics are reported through it.

use core::cmp::Ordering::{self, Equal, Greater, Less};
use core::mem::MaybeUninit;

/// `mantissa` times 2 to the `exponent`.
pub struct Float {
    pub is_negative: bool,
    /// Of an infinity or a NaN.
    pub name: Option<&'static [u8; 3]>,
    mantissa: u64,
    exponent: i32,
    /// At a power of two, the float below is half as far as the one above.
    is_lopsided: bool,
    /// Whether a number halfway to a neighbour counts as this float.
    owns_ties: bool,
}

macro_rules! decode {
    ($($float:ident),*) => {$(
        impl From<$float> for Float {
            #[inline(always)]
            fn from(x: $float) -> Self {
                let width = $float::MANTISSA_DIGITS - 1;
                let bits = u64::from(x.abs().to_bits());
                let (field, fraction) = ((bits >> width) as i32, bits & ((1 << width) - 1));
                Self {
                    is_negative: x.is_sign_negative(),
                    name: (!x.is_finite()).then_some(if x.is_nan() { b"NaN" } else { b"inf" }),
                    mantissa: fraction | u64::from(field != 0) << width,
                    exponent: field.max(1) + $float::MIN_EXP - 2 - width as i32,
                    is_lopsided: fraction == 0,
                    owns_ties: fraction % 2 == 0 || field == 0,
                }
            }
        }
    )*};
}

decode!(f32, f64);

/// Enough for 2 to the 1,076th, with room for a digit.
const LIMBS: usize = 36;

struct Long([u32; LIMBS]);

impl Long {
    #[inline(always)]
    fn new(value: u64) -> Self {
        let mut limbs = [0; LIMBS];
        (limbs[0], limbs[1]) = (value as u32, (value >> 32) as u32);
        Self(limbs)
    }

    #[cold]
    #[inline(never)]
    fn multiply(&mut self, factor: u32) {
        let mut carry = 0;
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
    }

    #[cold]
    #[inline(never)]
    fn shift(&mut self, mut bits: i32) {
        while bits > 0 {
            self.multiply(1 << bits.min(31));
            bits -= 31;
        }
    }

    #[cold]
    #[inline(never)]
    fn subtract(&mut self, other: &Self) {
        let mut carry = 0;
        for at in 0..LIMBS {
            carry += i64::from(self.0[at]) - i64::from(other.0[at]);
            (self.0[at], carry) = (carry as u32, carry >> 32);
        }
    }

    /// Compares `self + times * more` with `other`.
    #[cold]
    #[inline(never)]
    fn compare(&self, times: u32, more: &Self, other: &Self) -> Ordering {
        let (mut carry, mut bits) = (0, 0);
        for at in 0..LIMBS {
            carry += i64::from(self.0[at]) + i64::from(times) * i64::from(more.0[at]);
            carry -= i64::from(other.0[at]);
            (bits, carry) = (bits | carry as u32, carry >> 32);
        }
        carry.cmp(&0).then(bits.cmp(&0))
    }
}

#[derive(Clone, Copy)]
pub enum Length {
    /// As few digits as tell the float from its neighbours.
    Shortest,
    Significant(i32),
    /// Up to so many after the point.
    Places(i32),
}

/// No double has more significant digits.
const MOST_DIGITS: usize = 768;

/// `count` digits, of which `point` stand before the point. Beyond both ends there are zeros.
pub struct Digits {
    digits: [MaybeUninit<u8>; MOST_DIGITS],
    pub count: i32,
    pub point: i32,
}

impl Digits {
    #[inline(always)]
    pub fn new() -> Self {
        Self { digits: [MaybeUninit::uninit(); MOST_DIGITS], count: 0, point: 1 }
    }

    #[inline(always)]
    pub fn get(&self, at: i32) -> u8 {
        match (0..self.count).contains(&at) {
            true => unsafe { self.digits[at as usize % MOST_DIGITS].assume_init() },
            false => b'0',
        }
    }

    #[inline(always)]
    fn push(&mut self, digit: u8) {
        self.digits[self.count as usize % MOST_DIGITS].write(digit);
        self.count += 1;
    }

    fn round_up(&mut self) {
        while self.get(self.count - 1) == b'9' {
            self.count -= 1;
        }
        let last = self.get(self.count - 1);
        match self.count {
            0 => self.point += 1,
            _ => self.count -= 1,
        }
        self.push(last + 1);
    }

    #[cold]
    #[inline(never)]
    pub fn generate(&mut self, x: &Float, length: Length) {
        if x.mantissa == 0 || x.name.is_some() {
            return;
        }
        // What is left of the number is `rest / unit`, and it may fall by `slack / unit`.
        let is_shortest = matches!(length, Length::Shortest);
        let (mut rest, mut unit) = (Long::new(4 * x.mantissa), Long::new(4));
        let mut slack = Long::new(u64::from(is_shortest) << u32::from(!x.is_lopsided));
        let rise = 1 + u32::from(x.is_lopsided);
        let tie = if x.owns_ties || !is_shortest { Equal } else { Greater };
        rest.shift(x.exponent);
        slack.shift(x.exponent);
        unit.shift(-x.exponent);

        self.point = 1;
        while rest.compare(rise, &slack, &unit) >= tie {
            unit.multiply(10);
            self.point += 1;
        }
        while rest.compare(rise, &slack, &unit) < tie {
            rest.multiply(10);
            slack.multiply(10);
            self.point -= 1;
        }
        let most = match length {
            Length::Shortest => i32::MAX,
            Length::Significant(count) => count,
            Length::Places(places) => self.point + places,
        };
        while self.count < most.min(MOST_DIGITS as i32) {
            let mut digit = b'0';
            while rest.compare(0, &slack, &unit) != Less {
                rest.subtract(&unit);
                digit += 1;
            }
            self.push(digit);
            let may_fall = is_shortest && slack.compare(0, &slack, &rest) >= tie;
            let may_rise = is_shortest && rest.compare(rise, &slack, &unit) >= tie;
            if may_rise && (!may_fall || rest.compare(1, &rest, &unit) != Less) {
                self.round_up();
            }
            if may_fall || may_rise {
                return;
            }
            rest.multiply(10);
            slack.multiply(10);
        }
        // To the nearest, and from halfway to an even digit.
        unit.multiply(5);
        let is_odd = self.get(self.count - 1) % 2 == 1;
        if most >= 0 && rest.compare(0, &slack, &unit) >= if is_odd { Equal } else { Greater } {
            self.round_up();
        }
    }
}
