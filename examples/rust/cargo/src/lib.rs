//! A library of kernels. `cargo test` runs them, and `lockstep check -- cargo test` checks them.

use geometry::Line;
use lockstep::{Output, kernel, thread};

/// ```
/// let mut values = lockstep::Buffer::filled(0.0, 3)?;
/// let line = geometry::Line { slope: -1.0, intercept: 4.0 };
/// plot::sample::launch(lockstep::Shape::new(1, 3), line, &mut values)?;
/// assert_eq!(values.to_vec()?, [4.0, 3.0, 2.0]);
/// # Ok::<(), lockstep::Error>(())
/// ```
#[kernel]
pub fn sample(line: Line, mut out: Output<f32>) {
    if let Some(mine) = out.own() {
        *mine = line.at(thread::global_index() as f32);
    }
}

#[kernel]
pub fn update<F: Fn(f32) -> f32>(mut values: Output<f32>, function: F) {
    if let Some(mine) = values.own() {
        *mine = function(*mine);
    }
}

#[cfg(test)]
mod tests {
    use lockstep::{Buffer, Shape};

    #[test]
    fn updates_follow_each_other() -> lockstep::Result<()> {
        let mut values = Buffer::from_slice(&[1.0, 2.0])?;
        super::update::launch(Shape::new(1, 2), &mut values, |x| x + 1.0)?;
        super::update::launch(Shape::new(1, 2), &mut values, |x| x * x)?;
        assert_eq!(values.to_vec()?, [4.0, 9.0]);
        Ok(())
    }
}
