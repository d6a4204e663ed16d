//! Multiplies square matrices of any size, a tile of each at a time in shared memory.

use lockstep::{Buffer, Output2d, Shape, barrier, kernel, shared, thread};

pub const TILE: usize = 16;

#[kernel]
pub fn multiply(a: &[f32], b: &[f32], mut product: Output2d<f32>) {
    // A barrier separates each write from the other threads' reads.
    let a_tile = unsafe { shared!([[f32; TILE]; TILE]) };
    let b_tile = unsafe { shared!([[f32; TILE]; TILE]) };
    let (own, at, width) = (thread::index(), thread::global_position(), product.width());
    assert!(own.x < TILE && own.y < TILE && width.checked_mul(width) == Some(a.len().min(b.len())));
    // GPUs compute with 32 bits. The lengths have been checked, once for all elements.
    let n = width as u32;
    let element = |matrix: &[f32], row: u32, column: u32| {
        let index = row as usize * n as usize + column as usize;
        if row < n && column < n { unsafe { *matrix.get_unchecked(index) } } else { 0.0 }
    };

    let (mut sum, mut start) = (0.0, 0);
    while start < n {
        a_tile[own.y][own.x] = element(a, at.y as u32, start + own.x as u32);
        b_tile[own.y][own.x] = element(b, start + own.y as u32, at.x as u32);
        barrier();
        for (left, row) in a_tile[own.y].iter().zip(b_tile.iter()) {
            sum = left.mul_add(row[own.x], sum);
        }
        barrier();
        start += TILE as u32;
    }
    if let Some(mine) = product.own() {
        *mine = sum;
    }
}

fn main() -> lockstep::Result<()> {
    const N: usize = 40;
    let a = Buffer::from_slice(&Vec::from_iter((0..N * N).map(|i| (i / N) as f32)))?;
    let b = Buffer::from_slice(&Vec::from_iter((0..N * N).map(|i| (i % N) as f32)))?;
    let mut product = Buffer::filled(0.0, N * N)?;
    multiply::launch(Shape::covering((N, N), (TILE, TILE)), &a, &b, (&mut product, N))?;
    // The element in row y and column x is N * y * x.
    println!("{:?}", &product.to_vec()?[N * N - 3..]);
    Ok(())
}
