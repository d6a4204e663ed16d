//! Times the kernels of the Rust examples. kernels.cu does the same work in CUDA.
//!
//! Prints `NAME SECONDS ok|WRONG` for each, in CPU time. The argument scales the work.
#![allow(dead_code)]

#[path = "../../examples/rust/closure_map.rs"]
mod closure_map;
#[path = "../../examples/rust/matrix_product.rs"]
mod matrix_product;
#[path = "../../examples/rust/reduction.rs"]
mod reduction;
#[path = "../../examples/rust/vector_add.rs"]
mod vector_add;

use lockstep::{Buffer, Output, Result, Shape, kernel, thread};
use matrix_product::TILE;

unsafe extern "C" {
    /// The process's CPU time, in microseconds.
    safe fn clock() -> i64;
}

const LAUNCHES: u32 = 7;

/// Shows what bounds checks cost where they cost most.
#[kernel]
fn indexed_add(a: &[f32], b: &[f32], mut sum: Output<f32>) {
    let i = thread::global_index();
    if let Some(mine) = sum.own() {
        *mine = a[i] + b[i];
    }
}

fn fastest(mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..LAUNCHES).try_fold(f64::MAX, |best, _| {
        let start = clock();
        launch()?;
        Ok(best.min((clock() - start) as f64 / 1e6))
    })
}

fn report(name: &str, seconds: f64, is_right: bool) {
    println!("{name} {seconds:.9} {}", if is_right { "ok" } else { "WRONG" });
    assert!(is_right);
}

fn main() -> Result<()> {
    let scale: f64 = std::env::args().nth(1).map_or(1.0, |text| text.parse().expect("a number"));
    let n = (scale * f64::from(1 << 22)) as usize;
    let shape = Shape::covering(n, reduction::BLOCK);
    let (a, b) = (Buffer::filled(2.0_f32, n)?, Buffer::filled(3.0_f32, n)?);
    let mut out = Buffer::filled(0.0_f32, n)?;

    let seconds = fastest(|| vector_add::vector_add::launch(shape, &a, &b, &mut out))?;
    report("vector_add", seconds, out.to_vec()?.iter().all(|&x| x == 5.0));

    out.copy_from(&vec![0.0; n])?;
    let seconds = fastest(|| indexed_add::launch(shape, &a, &b, &mut out))?;
    report("indexed_add", seconds, out.to_vec()?.iter().all(|&x| x == 5.0));

    let (factor, offset) = (2.5, 1.0);
    let function = move |x: f32| x.mul_add(factor, offset);
    let seconds = fastest(|| closure_map::map::launch(shape, &a, &mut out, function))?;
    report("closure_map", seconds, out.to_vec()?.iter().all(|&x| x == 6.0));

    let (ones, mut total) = (Buffer::filled(1_u32, n)?, Buffer::filled(0_u32, 1)?);
    let seconds = fastest(|| reduction::sum::launch(shape, &ones, &mut total))?;
    report("reduction", seconds, total.to_vec()?[0] == LAUNCHES * n as u32);

    let side = (400.0 * scale.cbrt()) as usize;
    let (a, b) = (Buffer::filled(2.0_f32, side * side)?, Buffer::filled(3.0_f32, side * side)?);
    let mut out = Buffer::filled(0.0_f32, side * side)?;
    let shape = Shape::covering((side, side), (TILE, TILE));
    let seconds = fastest(|| matrix_product::multiply::launch(shape, &a, &b, (&mut out, side)))?;
    report("matrix_product", seconds, out.to_vec()?.iter().all(|&x| x == 6.0 * side as f32));
    Ok(())
}
