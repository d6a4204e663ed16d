//! Sums an array: each block halves its part in shared memory, then adds it to the total.

use lockstep::{Buffer, Shape, barrier, kernel, shared, thread};
use std::sync::atomic::{AtomicU32, Ordering};

pub const BLOCK: usize = 256;

#[kernel]
pub fn sum(input: &[u32], total: &AtomicU32) {
    // A barrier separates each write from the other threads' reads.
    let partial = unsafe { shared!([u32; BLOCK]) };
    let own = thread::index().x;
    partial[own] = input.get(thread::global_index()).copied().unwrap_or(0);
    let mut half = BLOCK / 2;
    while half > 0 {
        barrier();
        if own < half {
            partial[own] += partial[own + half];
        }
        half /= 2;
    }
    if own == 0 {
        total.fetch_add(partial[0], Ordering::Relaxed);
    }
}

fn main() -> lockstep::Result<()> {
    let input = Buffer::from_slice(&Vec::from_iter(1..=10_000))?;
    let mut total = Buffer::filled(0, 1)?;
    sum::launch(Shape::covering(input.len(), BLOCK), &input, &mut total)?;
    println!("{}", total.to_vec()?[0]);
    Ok(())
}
