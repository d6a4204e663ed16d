//! Cargo compiles this file for the host, and build.rs for the GPU. It can use only `lockstep`,
//! the standard library and its own modules.

use lockstep::{Buffer, Output, Shape, kernel, thread};

#[derive(Clone, Copy)]
pub struct Line {
    pub slope: f32,
    pub intercept: f32,
}

#[kernel]
pub fn sample(line: Line, mut out: Output<f32>) {
    if let Some(mine) = out.own() {
        *mine = line.slope * thread::global_index() as f32 + line.intercept;
    }
}

#[kernel]
fn update<F: Fn(f32) -> f32>(mut values: Output<f32>, function: F) {
    if let Some(mine) = values.own() {
        *mine = function(*mine);
    }
}

/// A generic kernel is compiled for the launches that this file has.
pub fn limit(values: &mut Buffer<f32>, most: f32) -> lockstep::Result<()> {
    update::launch(Shape::covering(values.len(), 256), values, move |x: f32| x.min(most))
}
