//! A barrier is never copied into the arms of a branch, and no load moves across one.
// RUN: lockstep build %s --target sm_80 --emit asm -o %t.ptx
// RUN: FileCheck %s --input-file %t.ptx -DBARRIER=bar.sync --implicit-check-not=bar.sync
// RUN: lockstep build %s --target gfx1100 --emit asm -o %t.s
// RUN: FileCheck %s --input-file %t.s -DBARRIER=s_barrier --implicit-check-not=s_barrier
// RUN: %everywhere %s
// One each in `branches`, `closures` and `stale_global`, and three in `stale_shared`.
// CHECK-COUNT-6: [[BARRIER]]

use lockstep::{Buffer, Output, Result, Shape, barrier, kernel, shared, thread};

const THREADS: usize = 128;

/// Optimising, rustc itself makes two barriers of this one.
#[kernel]
fn branches(mut out: Output<usize>) {
    let (values, own) = (unsafe { shared!([usize; THREADS]) }, thread::index().x);
    let is_odd = own % 2 == 1;
    if is_odd {
        values[own] = 3 * own;
    }
    barrier();
    if is_odd {
        *out.own().unwrap() = values[THREADS - own];
    }
}

#[inline(never)]
fn exchange(values: &mut [usize; THREADS], own: usize, value: usize) -> usize {
    values[own] = value;
    barrier();
    values[THREADS - 1 - own]
}

/// The barrier is in a call, in a closure, in generic code that came with `core` optimised.
#[kernel]
fn closures(mut out: Output<usize>) {
    let (values, own) = (unsafe { shared!([usize; THREADS]) }, thread::index().x);
    let odd = Some(own).filter(|own| own % 2 == 1);
    let other = std::iter::once(odd.unwrap_or(0)).map(|x| exchange(values, own, x)).sum::<usize>();
    *out.own().unwrap() = odd.map_or(other, |own| 1000 * own);
}

/// A `&mut` would let an optimiser reuse the first load, and keep the stored value.
fn read_twice(values: &mut [usize], own: usize) -> usize {
    let first = values[0];
    barrier();
    if own == THREADS - 1 {
        values[0] = 20;
    }
    barrier();
    first + values[0]
}

#[kernel]
fn stale_shared(mut out: Output<usize>) {
    let (values, own) = (unsafe { shared!([usize; 1]) }, thread::index().x);
    if own == 0 {
        values[0] = 1;
    }
    barrier();
    *out.own().unwrap() = read_twice(values, own);
}

/// What a `&[T]` points to would be constant to an optimiser.
#[kernel]
fn stale_global(view: &[usize], same: *mut usize, mut out: Output<usize>) {
    let own = thread::index().x;
    let first = view[own];
    unsafe { *same.add(THREADS + own) = first + own };
    barrier();
    *out.own().unwrap() = view[2 * THREADS - 1 - own];
}

fn expect(launch: impl FnOnce(Shape, &mut Buffer<usize>) -> Result<()>, of: fn(usize) -> usize) {
    let mut out = Buffer::filled(0, THREADS).unwrap();
    launch(Shape::new(1, THREADS), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..THREADS).map(of)));
}

fn main() {
    expect(|shape, out| branches::launch(shape, out), |own| own % 2 * 3 * (THREADS - own));
    expect(
        |shape, out| closures::launch(shape, out),
        |own| if own % 2 == 1 { 1000 * own } else { THREADS - 1 - own },
    );
    expect(|shape, out| stale_shared::launch(shape, out), |_| 21);
    let view = Buffer::filled(7, 2 * THREADS).unwrap();
    expect(
        |shape, out| stale_global::launch(shape, &view, view.as_ptr(), out),
        |own| 7 + THREADS - 1 - own,
    );
}
