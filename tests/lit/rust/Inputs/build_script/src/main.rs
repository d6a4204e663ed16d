//! An ordinary Cargo program, which may use any crate. Start it with `cargo run`.

mod kernels;

use lockstep::{Buffer, Shape};

fn main() -> lockstep::Result<()> {
    let mut values = Buffer::filled(0.0, 5)?;
    let line = kernels::Line { slope: 2.0, intercept: 1.0 };
    kernels::sample::launch(Shape::covering(values.len(), 256), line, &mut values)?;
    kernels::limit(&mut values, 6.0)?;
    println!("{:?}", values.to_vec()?);
    Ok(())
}
