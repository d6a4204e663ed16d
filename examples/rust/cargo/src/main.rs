//! Start this with `cargo run`.

use geometry::Line;
use lockstep::{Buffer, Shape, Stream};

fn main() -> lockstep::Result<()> {
    let mut values = Buffer::filled(0.0, 5)?;
    let (shape, stream) = (Shape::covering(values.len(), 256), Stream::new()?);
    plot::sample::launch_on(&stream, shape, Line { slope: 2.0, intercept: 1.0 }, &mut values)?;
    plot::update::launch_on(&stream, shape, &mut values, |x| x.min(6.0))?;
    stream.synchronize()?;
    println!("{:?}", values.to_vec()?);
    Ok(())
}
