//! The smallest kernel that has inline PTX, prints, and stores a result.

use lockstep::{Buffer, Output, Shape, kernel, printf, ptx};

#[kernel]
fn hello_constant(mut out: Output<i32>) {
    let mut answer = 42;
    if lockstep::is_nvidia() {
        unsafe { ptx!("mov.u32 {0}, 42;", out(answer)) };
    }
    unsafe { printf!("device: %d\n", answer) };
    if let Some(mine) = out.own() {
        *mine = answer;
    }
}

fn main() -> lockstep::Result<()> {
    let mut out = Buffer::filled(0, 1)?;
    hello_constant::launch(Shape::new(1, 1), &mut out)?;
    println!("host: {}", out.to_vec()?[0]);
    Ok(())
}
