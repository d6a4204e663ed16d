//! The crate's device side, and each kind of parameter.
// RUN: %everywhere %s

use lockstep::{AtomicF32, AtomicF64, Buffer, Output, Output2d, Result, Shape};
use lockstep::{barrier, dynamic_shared, kernel, math, ptx, shared, thread, wave};
use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicU32, fence};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed {
    flag: bool,
    wide: u128,
    letter: Option<char>,
    pair: (f32, u16),
}

type Scalars = (u8, f64, bool, i16, [u8; 3], Mixed, u32, u32);

#[kernel]
#[allow(clippy::too_many_arguments)]
fn parameters(
    byte: u8,
    (): (),
    double: f64,
    flag: bool,
    short: i16,
    odd: [u8; 3],
    mixed: Mixed,
    reference: &u32,
    pointer: *const u32,
    null: *const u32,
    empty: &[u64],
    out: &mut Option<Scalars>,
) {
    assert!(null.is_null() && unsafe { null.as_ref() }.is_none() && empty.iter().next().is_none());
    *out = Some((byte, double, flag, short, odd, mixed, *reference, unsafe { *pointer.add(1) }));
}

fn check_parameters() -> Result<()> {
    let mixed = Mixed { flag: true, wide: 7 << 100 | 9, letter: Some('ß'), pair: (1.5, 600) };
    let (words, empty) = (Buffer::from_slice(&[11, 12])?, Buffer::from_slice(&[])?);
    let (mut out, null) = (Buffer::filled(None, 1)?, std::ptr::null());
    let one = Shape::new(1, 1);
    unsafe {
        let odd = [1, 2, 3];
        parameters::launch(
            one,
            200,
            (),
            2.5,
            true,
            -3,
            odd,
            mixed,
            &words,
            &words,
            null,
            &empty,
            &mut out,
        )?
    };
    assert_eq!(out.to_vec()?, [Some((200, 2.5, true, -3, [1, 2, 3], mixed, 11, 12))]);
    Ok(())
}

#[kernel]
fn positions(out: &mut [[usize; 3]]) {
    let (at, size) = (thread::global_position(), thread::global_size());
    out[(at.z * size.y + at.y) * size.x + at.x] = [at.x, at.y, at.z];
}

#[kernel]
fn table<const FACTOR: usize>(mut out: Output2d<usize>) {
    let at = thread::global_position();
    if let Some(mine) = out.own() {
        *mine = FACTOR * at.y + at.x;
    }
}

fn check_indices() -> Result<()> {
    let mut out = Buffer::filled([0; 3], 6 * 6 * 4)?;
    unsafe { positions::launch(Shape::new((2, 3, 2), (3, 2, 2)), &mut out)? };
    assert!(out.to_vec()?.into_iter().eq((0..144).map(|i| [i % 6, i / 6 % 6, i / 36])));

    let mut out = Buffer::filled(0, 6)?;
    table::launch::<10>(Shape::new(1, (4, 4)), (&mut out, 3))?;
    assert_eq!(out.to_vec()?, [0, 1, 2, 10, 11, 12]);
    table::launch::<100>(Shape::new(1, (4, 4)), (&mut out, 2))?;
    assert_eq!(out.to_vec()?, [0, 1, 100, 101, 200, 201]);
    Ok(())
}

/// The wave's size, two neighbours, three votes and a sum.
type Seen = (u32, u8, [f64; 2], u64, bool, bool, u64);

#[kernel]
fn waves(mut out: Output<Seen>) {
    let own = thread::index().x;
    let seen = (
        wave::size(),
        wave::shuffle_up(own as u8, 3),
        wave::shuffle_xor([own as f64, -(own as f64)], 1),
        wave::ballot(wave::lane() % 3 == 0),
        wave::any(own == 70),
        wave::all(own != 5),
        wave::reduce(own as u64, |a, b| a + b),
    );
    *out.own().unwrap() = seen;
}

fn check_waves() -> Result<()> {
    const THREADS: usize = 74;
    let mut out = Buffer::filled(Seen::default(), THREADS)?;
    waves::launch(Shape::new(1, THREADS), &mut out)?;
    for (own, seen) in out.to_vec()?.into_iter().enumerate() {
        let (size, lane, other) = (seen.0 as usize, own % seen.0 as usize, (own ^ 1) as f64);
        let mates = own - lane..THREADS.min(own - lane + size);
        let wanted = (
            seen.0,
            if lane < 3 { own } else { own - 3 } as u8,
            [other, -other],
            (0..mates.len()).step_by(3).map(|lane| 1 << lane).sum(),
            mates.contains(&70),
            !mates.contains(&5),
            mates.sum::<usize>() as u64,
        );
        assert_eq!(seen, wanted, "thread {own}");
    }
    Ok(())
}

static VISITS: AtomicU32 = AtomicU32::new(0);
static BYTES: [AtomicU8; 2] = [AtomicU8::new(0), AtomicU8::new(0)];

#[kernel]
fn atomics(least: &AtomicI64, single: &AtomicF32, double: &[AtomicF64], last: &[AtomicU32]) {
    let own = thread::global_index();
    let is_taken = unsafe { shared!(AtomicBool) };
    if thread::index().x == 0 {
        is_taken.store(false, Relaxed);
    }
    barrier();
    if !is_taken.swap(true, SeqCst) {
        last[0].fetch_update(SeqCst, SeqCst, |blocks| Some(blocks + 1)).unwrap();
    }
    least.fetch_min(-(own as i64), Relaxed);
    single.fetch_add(0.5);
    double[own % 2].fetch_add(own as f64);
    BYTES[own % 2].fetch_add(1, Relaxed);
    fence(SeqCst);
    if VISITS.fetch_add(1, AcqRel) as usize == thread::global_size().x - 1 {
        last[1].store(BYTES[1].load(Relaxed).into(), Relaxed);
    }
}

fn check_atomics() -> Result<()> {
    let (mut least, mut single) = (Buffer::filled(0, 1)?, Buffer::filled(0.0, 1)?);
    let (mut double, mut last) = (Buffer::filled(0.0, 2)?, Buffer::filled(0, 2)?);
    atomics::launch(Shape::new(4, 50), &mut least, &mut single, &mut double, &mut last)?;
    assert_eq!((least.to_vec()?[0], single.to_vec()?[0]), (-199, 100.0));
    assert_eq!((double.to_vec()?, last.to_vec()?), (vec![9900.0, 10000.0], vec![4, 100]));
    Ok(())
}

#[kernel]
fn running_sums(mut out: Output<u64>) {
    let (own, count) = (thread::index().x, thread::block_size().x);
    let values = unsafe { dynamic_shared::<u64>(count) };
    values[own] = own as u64;
    barrier();
    *out.own().unwrap() = values.iter().take(own + 1).sum();
}

fn functions(x: f64) -> [f64; 10] {
    let y = x as f32;
    let singles = [y.exp(), y.powf(1.5), y.asinh(), y.cbrt(), math::erf(y)].map(f64::from);
    let doubles = [x.sin_cos().1, x.ln_1p(), x.atan2(2.0), x.hypot(3.0), math::tgamma(x)];
    std::array::from_fn(|i| if i < 5 { singles[i] } else { doubles[i - 5] })
}

#[kernel]
fn maths(x: f64, out: &mut [f64; 10]) {
    *out = functions(x);
}

#[kernel]
fn inline_ptx(out: &mut (i32, f32, bool)) {
    *out = (42, 3.0, true);
    if lockstep::is_nvidia() {
        let (mut sum, mut product, mut is_less) = (2, 0.0, false);
        unsafe {
            ptx!("{ .reg .s32 t; mov.s32 t, {0}; add.s32 {1}, {1}, t; }", in(40), inout(sum));
            ptx!("mul.f32 {0}, {1}, {1}; setp.lt.f32 {2}, {1}, 0f40000000;", out(product), in(1.5_f32), out(is_less));
        }
        *out = (sum, product + 0.75_f32, is_less);
    }
}

fn main() -> Result<()> {
    check_parameters()?;
    check_indices()?;
    check_waves()?;
    check_atomics()?;

    let mut sums = Buffer::filled(0, 70)?;
    running_sums::launch(Shape::new(1, 70).shared_bytes(70 * 8), &mut sums)?;
    assert!(sums.to_vec()?.into_iter().eq((0..70).map(|n| n * (n + 1) / 2)));

    let mut results = Buffer::filled([0.0; 10], 1)?;
    unsafe { maths::launch(Shape::new(1, 1), 0.7, &mut results)? };
    for (i, (found, wanted)) in results.to_vec()?[0].into_iter().zip(functions(0.7)).enumerate() {
        assert!((found / wanted - 1.0).abs() < if i < 5 { 1e-6 } else { 1e-14 }, "function {i}");
    }

    let mut out = Buffer::filled((0, 0.0, false), 1)?;
    unsafe { inline_ptx::launch(Shape::new(1, 1), &mut out)? };
    assert_eq!(out.to_vec()?, [(42, 3.0, true)]);
    Ok(())
}
