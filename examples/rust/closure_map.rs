//! A generic kernel. Each closure gets a kernel of its own, and its captures become arguments.

use lockstep::{Buffer, Output, Shape, kernel, thread};

#[kernel]
pub fn map<T: Copy, U: Copy, F: Fn(T) -> U>(input: &[T], mut output: Output<U>, function: F) {
    if let (Some(mine), Some(&x)) = (output.own(), input.get(thread::global_index())) {
        *mine = function(x);
    }
}

fn main() -> lockstep::Result<()> {
    let input = Buffer::from_slice(&[1.0_f32, 2.0, 3.0, 4.0])?;
    let shape = Shape::covering(input.len(), 256);

    let (scale, offset) = (2.5, -1.0);
    let mut scaled = Buffer::filled(0.0, input.len())?;
    map::launch(shape, &input, &mut scaled, move |x: f32| x.mul_add(scale, offset))?;
    println!("{:?}", scaled.to_vec()?);

    let mut is_large = Buffer::filled(false, input.len())?;
    map::launch(shape, &scaled, &mut is_large, |x: f32| x > 5.0)?;
    println!("{:?}", is_large.to_vec()?);
    Ok(())
}
