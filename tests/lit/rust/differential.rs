//! Each function gives the same bits in a kernel as compiled for the host.
// RUN: lockstep run %s --target sm_80 --engine interpreter
// RUN: lockstep run %s --target sm_80 --engine jit-only
// RUN: lockstep run %s --target gfx1100 --engine interpreter

#[path = "Inputs/functions.rs"]
mod functions;

use lockstep::{Buffer, Output, Shape, kernel, thread};

#[kernel]
fn apply<F: Fn(u64, u64) -> u128>(pairs: &[(u64, u64)], mut out: Output<u128>, function: F) {
    if let Some(mine) = out.own() {
        let (a, b) = pairs[thread::global_index()];
        *mine = function(a, b);
    }
}

/// Every pair of some edge cases, as integers and as floats, then seeded numbers of all lengths.
fn pairs() -> Vec<(u64, u64)> {
    let integers = [0, 1, 2, 0x7f, 0x8000_0000, u32::MAX.into(), 1 << 63, u64::MAX];
    let floats = [0.5, -2.5, 1e30, -3e38, f64::INFINITY, f64::NAN].map(f64::to_bits);
    let edges = [&integers[..], &floats].concat();
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state ^ state >> 29) >> (state >> 58).saturating_sub(24)
    };
    let crossed = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    crossed.chain((0..300).map(|_| (random(), random()))).collect()
}

fn agrees(name: &str, function: impl Fn(u64, u64) -> u128 + Copy + 'static) -> bool {
    let pairs = pairs();
    let input = Buffer::from_slice(&pairs).unwrap();
    let mut out = Buffer::filled(0, pairs.len()).unwrap();
    apply::launch(Shape::covering(pairs.len(), 96), &input, &mut out, function).unwrap();
    pairs.iter().zip(out.to_vec().unwrap()).all(|(&(a, b), found)| {
        let wanted = function(a, b);
        if found != wanted {
            eprintln!("{name}({a:#x}, {b:#x}) is {found:#x} on the device, not {wanted:#x}");
        }
        found == wanted
    })
}

macro_rules! compare {
    ($($name:ident),*) => { [$(agrees(stringify!($name), functions::$name)),*] };
}

fn main() {
    let results = compare!(
        bits,
        overflow,
        division,
        wide_arithmetic,
        wide_conversions,
        casts,
        exact_floats,
        enums,
        traits,
        pointers_to_functions,
        iterators,
        slices,
        recursion,
        drops,
        text,
        tables
    );
    assert!(results.iter().all(|&agrees| agrees));
}
