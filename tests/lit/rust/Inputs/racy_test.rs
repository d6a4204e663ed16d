use lockstep::{Buffer, Output, Result, Shape, Stream, kernel, shared, thread};

#[kernel]
fn sample(mut out: Output<usize>) {
    let slots = unsafe { shared!([usize; 64]) };
    let own = thread::index().x;
    slots[own] = own;
    if let Some(mine) = out.own() {
        *mine = slots[63 - own];
    }
}

#[test]
fn a_barrier_is_missing() -> Result<()> {
    sample::launch(Shape::new(1, 64), &mut Buffer::filled(0, 64)?)
}

#[test]
fn an_event_is_missing() -> Result<()> {
    let (first, second, shape) = (Stream::new()?, Stream::new()?, Shape::new(1, 4));
    let mut values = Buffer::filled(1.0, 4)?;
    plot::update::launch_on(&first, shape, &mut values, |x| x + 1.0)?;
    second.wait(&first.record()?)?;
    plot::update::launch_on(&second, shape, &mut values, |x| x * 3.0)?;
    second.record()?.synchronize()?;
    assert!(first.is_done()? && second.is_done()?);
    assert_eq!(values.to_vec()?, [6.0; 4]);

    plot::update::launch_on(&first, shape, &mut values, |x| x - 1.0)?;
    plot::update::launch_on(&second, shape, &mut values, |x| x / 2.0)
}
