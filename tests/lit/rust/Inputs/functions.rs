//! Ordinary Rust, a function for each part of the language and of `core`.

use core::cell::{Cell, RefCell};
use core::fmt::Write;
use core::hash::{Hash, Hasher};
use core::num::{NonZeroU32, Saturating, Wrapping};

/// FNV-1a, over whatever can be hashed.
struct Digest(u64);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(5) ^ word).wrapping_mul(0x100_0000_01b3);
    }
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
    fn write_u128(&mut self, words: u128) {
        self.write_u64(words as u64);
        self.write_u64((words >> 64) as u64);
    }
    fn finish(&self) -> u64 {
        self.0
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.write(text.as_bytes());
        Ok(())
    }
}

macro_rules! digest {
    ($($value:expr),* $(,)?) => {{
        let mut digest = Digest(0xcbf2_9ce4_8422_2325);
        $($value.hash(&mut digest);)*
        u128::from(digest.finish())
    }};
}

/// Rust leaves the bits of a NaN open.
fn real(x: impl Into<f64>) -> Option<u64> {
    Some(x.into()).filter(|x| !x.is_nan()).map(f64::to_bits)
}

pub fn bits(a: u64, b: u64) -> u128 {
    let (byte, short, word) = (a as u8, a as i16, a as u32);
    digest!(
        (a.leading_zeros(), a.trailing_ones(), a.count_ones(), a.reverse_bits(), a.swap_bytes()),
        (a.rotate_left(b as u32), word.rotate_right(b as u32), byte.rotate_left(b as u32)),
        (short.leading_ones(), short.swap_bytes(), byte.reverse_bits(), byte.trailing_zeros()),
        (a.checked_next_power_of_two(), a.checked_ilog10(), word.isqrt(), a.cmp(&b)),
        (a.wrapping_shl(b as u32), short.wrapping_shr(b as u32), (a as i64).cmp(&(b as i64))),
    )
}

pub fn overflow(a: u64, b: u64) -> u128 {
    macro_rules! each {
        ($($type:ty),*) => { digest!($({
            let (a, b) = (a as $type, b as $type);
            (a.overflowing_add(b), a.checked_sub(b), a.overflowing_mul(b), a.saturating_add(b),
             a.saturating_sub(b), Saturating(a) * Saturating(b), -Wrapping(a), a.abs_diff(b),
             a.wrapping_pow(b as u32 % 9))
        }),*) };
    }
    each!(u8, i8, i16, u32, i32, u64, i64)
}

pub fn division(a: u64, b: u64) -> u128 {
    digest!(
        (a.checked_div(b), a.checked_rem(b), a / 1_000_003, (a as i64).checked_div(b as i64)),
        ((a as i32).checked_rem_euclid(b as i32), (a as i8).checked_div_euclid(b as i8)),
        (NonZeroU32::new(b as u32).map(|b| a as u32 / b), (a as u16).div_ceil(b as u16 | 1)),
    )
}

pub fn wide_arithmetic(a: u64, b: u64) -> u128 {
    let x = u128::from(a) << 64 | u128::from(b);
    let y = u128::from(b) * u128::from(a >> 7) + 1;
    digest!(
        (x / y, (x as i128).checked_rem(y as i128), x.overflowing_mul(y), x.saturating_add(y)),
        ((x as i128).checked_mul(b as i64 as i128), x.leading_zeros(), x.count_ones()),
        (x.rotate_left(b as u32), (x as i128) >> (a % 128), x.swap_bytes(), x.min(y)),
    )
}

pub fn wide_conversions(a: u64, b: u64) -> u128 {
    let (x, float) = (u128::from(a) << (b % 65) ^ u128::from(b), f64::from_bits(a));
    digest!(
        (real(x as f64), real(x as i128 as f64), real(x as f32), real(x as i128 as f32)),
        (float as u128, float as i128, float as f32 as i128, (b as f64 * -1e12) as i128),
    )
}

pub fn casts(a: u64, b: u64) -> u128 {
    let (x, y) = (f64::from_bits(a), f32::from_bits(b as u32));
    digest!(
        (x as u8, x as i16, x as i32, x as u32, x as i64, x as u64),
        (y as i8, y as u16, y as i32, y as u32, y as i64, y as u64),
        (real(a as f32), real(a as i64 as f64), real(b as i8), real(x as f32), real(y)),
        (char::from_u32(b as u32), u8::try_from(a).ok(), (a as u8 as char).to_digit(16)),
    )
}

pub fn exact_floats(a: u64, b: u64) -> u128 {
    macro_rules! each {
        ($x:expr, $y:expr) => {{
            let (x, y) = ($x, $y);
            let rounded = [x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.fract()];
            let plain = [x + y, x * y - x, x / y, x % y, x.mul_add(y, x), x.sqrt(), x.recip()];
            // Adding zero hides which zero `min` and `max` chose.
            let chosen = [x.max(y) + 0.0, x.min(y) + 0.0, x.clamp(-1.0, 2.0), x.abs().copysign(y)];
            let order = (x.partial_cmp(&y), x.total_cmp(&y), x.classify() as u8);
            digest!(rounded.map(real), plain.map(real), chosen.map(real), order)
        }};
    }
    digest!(
        each!(f64::from_bits(a), f64::from_bits(b)),
        each!(f32::from_bits(a as u32), b as i16 as f32 / 8.0),
        real((a as i8 as f64).powi(b as i32 % 7)),
    )
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, PartialOrd)]
enum Token {
    End,
    Number(i64),
    Pair { left: u8, right: Option<char> },
    Wide(u128),
}

fn token(x: u64) -> Result<Token, u8> {
    Ok(match x % 5 {
        0 => Token::End,
        1 => Token::Number(x as i64),
        2 => Token::Pair { left: x as u8, right: char::from_u32(x as u32 >> 12) },
        3 => Token::Wide(u128::from(x) << 40),
        _ => return Err(x as u8),
    })
}

pub fn enums(a: u64, b: u64) -> u128 {
    let compared = || Ok::<_, u8>(token(a)?.partial_cmp(&token(b)?));
    let is_small = matches!(token(b), Ok(Token::Number(0..=9) | Token::Pair { right: None, .. }));
    digest!(token(a), compared(), is_small, token(a).ok().xor(token(b).ok()))
}

trait Step {
    fn apply(&self, x: u64) -> u64;
    fn twice(&self, x: u64) -> u64 {
        self.apply(self.apply(x))
    }
}

struct Add(u64);
struct Rotate<const BITS: u32>;

impl Step for Add {
    fn apply(&self, x: u64) -> u64 {
        x.wrapping_add(self.0)
    }
}

impl<const BITS: u32> Step for Rotate<BITS> {
    fn apply(&self, x: u64) -> u64 {
        x.rotate_left(BITS)
    }
}

pub fn traits(a: u64, b: u64) -> u128 {
    let steps: [&dyn Step; 3] = [&Add(b), &Rotate::<3>, &Rotate::<17>];
    let chosen = steps[(a % 3) as usize];
    let any: &dyn core::any::Any = if a < b { &a } else { &1.5_f32 };
    digest!(chosen.twice(a), size_of_val(chosen), any.downcast_ref::<u64>())
}

pub fn pointers_to_functions(a: u64, b: u64) -> u128 {
    static OPERATIONS: [fn(u64, u64) -> u64; 3] = [u64::wrapping_sub, u64::max, |a, b| a ^ b];
    let mut calls = 0;
    let mut counted = |x: u64| {
        calls += 1;
        x / 3
    };
    let callback: &mut dyn FnMut(u64) -> u64 = if a % 2 == 0 { &mut counted } else { &mut |x| !x };
    digest!(OPERATIONS[(b % 3) as usize](callback(a), b), calls)
}

pub fn iterators(a: u64, b: u64) -> u128 {
    let bytes = || a.to_le_bytes().into_iter().chain(b.to_be_bytes());
    let sums = bytes().scan(0_u32, |sum, byte| {
        *sum += u32::from(byte);
        Some(*sum)
    });
    digest!(
        sums.skip_while(|&sum| sum < 100).step_by(2).last(),
        bytes().enumerate().filter(|(_, byte)| byte % 3 != 0).max_by_key(|&(_, byte)| byte),
        bytes().rev().zip(1_u32..).map(|(byte, weight)| u32::from(byte) * weight).sum::<u32>(),
        (0..=a % 5).flat_map(|i| i..b % 7).product::<u64>(),
        bytes().try_fold(0_u8, u8::checked_add),
        bytes().cycle().take(20).position(|byte| byte > 200),
    )
}

pub fn slices(a: u64, b: u64) -> u128 {
    let mut values: [u16; 12] = core::array::from_fn(|i| (a >> (5 * i) ^ b >> i) as u16 % 50);
    values.rotate_left((b % 12) as usize);
    values.copy_within(1..(a % 6) as usize + 1, 2);
    let (front, back) = values.split_at_mut((a % 13) as usize);
    front.reverse();
    let order = (*front).cmp(back);
    let rises = values.windows(2).filter(|pair| pair[0] < pair[1]).count();
    values.sort_unstable();
    digest!(values, order, rises, values.partition_point(|&x| x < 25), values.contains(&7))
}

fn ackermann(m: u64, n: u64) -> u64 {
    match (m, n) {
        (0, _) => n + 1,
        (_, 0) => ackermann(m - 1, 1),
        _ => ackermann(m - 1, ackermann(m, n - 1)),
    }
}

pub fn recursion(a: u64, b: u64) -> u128 {
    ackermann(a % 3, b % 3).into()
}

pub fn drops(a: u64, b: u64) -> u128 {
    struct Guard<'a>(&'a Cell<u64>, u64);
    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get().wrapping_mul(31) ^ self.1);
        }
    }
    let (log, cell) = (Cell::new(1), RefCell::new(b));
    {
        let mut held = [Some(Guard(&log, a)), (a < b).then(|| Guard(&log, b))];
        let _last = held[(a % 2) as usize].take();
        *cell.borrow_mut() ^= core::hint::black_box(log.get());
    }
    let borrowed = (b % 2 == 0).then(|| cell.borrow());
    digest!(log.get(), cell.try_borrow_mut().is_ok(), borrowed.as_deref())
}

pub fn text(a: u64, b: u64) -> u128 {
    let word = ["12", "-7", "größe", " a,b ", "99999999999"][(a % 5) as usize];
    let mut written = Digest(0);
    write!(written, "{a:>+9} {:#x} {:?} {word:^8.3}", b as i16, token(b).map(|_| a < b)).unwrap();
    digest!(
        (written.0, word.parse::<i32>().ok(), word.trim().split(',').next_back()),
        (word.chars().nth((b % 4) as usize), word.find('e'), word == "-7", word.is_ascii()),
    )
}

pub fn tables(a: u64, b: u64) -> u128 {
    const SQUARES: [u16; 16] = {
        let (mut table, mut i) = ([0; 16], 0);
        while i < 16 {
            table[i] = (i * i) as u16;
            i += 1;
        }
        table
    };
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Packed(u8, u64, u16);
    static ROWS: [(&[u32], Packed); 2] = [(&[1, 2, 3], Packed(1, 2, 3)), (&[9], Packed(4, 5, 6))];
    let (row, Packed(x, y, z)) = ROWS[(a % 2) as usize];
    digest!(SQUARES[(b % 16) as usize], row.get((b % 4) as usize), (x, y, z))
}
