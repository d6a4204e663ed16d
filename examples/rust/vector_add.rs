//! Adds two vectors, with no `unsafe`.

use lockstep::{Buffer, Output, Shape, kernel, thread};

#[kernel]
pub fn vector_add(a: &[f32], b: &[f32], mut sum: Output<f32>) {
    let i = thread::global_index();
    if let (Some(mine), Some(a), Some(b)) = (sum.own(), a.get(i), b.get(i)) {
        *mine = a + b;
    }
}

fn main() -> lockstep::Result<()> {
    let values: Vec<f32> = (0..1000).map(|i| i as f32).collect();
    let a = Buffer::from_slice(&values)?;
    let b = Buffer::filled(0.5, values.len())?;
    let mut sum = Buffer::filled(0.0, values.len())?;
    vector_add::launch(Shape::covering(values.len(), 256), &a, &b, &mut sum)?;
    println!("{:?}", &sum.to_vec()?[996..]);
    Ok(())
}
