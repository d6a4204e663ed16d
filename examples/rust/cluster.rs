//! Each block of a cluster fetches a tile with a tensor copy, and then reads its neighbour's.
//! It needs `--target sm_90` or later.

use lockstep::{Buffer, Output, Shape, TensorMap, cluster, kernel, ptx, shared, thread};

const TILE: usize = 32;

#[repr(C, align(128))]
struct Stage {
    tile: [u32; TILE],
    barrier: u64,
}

#[kernel]
pub fn pass_on(map: &TensorMap, mut output: Output<u32>) {
    let stage: *mut Stage = unsafe { shared!(Stage) };
    let (tile, barrier) = unsafe { (&raw mut (*stage).tile, &raw mut (*stage).barrier) };
    if thread::index().x == 0 {
        let start = (thread::block_index().x * TILE) as u32;
        let mut done = false;
        unsafe {
            ptx!("mbarrier.init.b64 [{0}], 1; fence.proxy.async;", in(barrier));
            ptx!("mbarrier.arrive.expect_tx.b64 _, [{0}], 128;", in(barrier));
            ptx!("{ .reg .b64 to, signal; cvta.to.shared.u64 to, {0}; cvta.to.shared.u64 signal, {3};
                  cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes
                      [to], [{1}, { {2} }], [signal]; }",
                 in(tile), in(&raw const *map), in(start), in(barrier));
            while !done {
                ptx!("mbarrier.try_wait.parity.b64 {0}, [{1}], 0;", out(done), in(barrier));
            }
        }
    }
    cluster::barrier();
    let neighbours = cluster::in_block(tile, (cluster::rank() + 1) % cluster::size());
    if let Some(mine) = output.own() {
        *mine = unsafe { (*neighbours)[thread::index().x] };
    }
    // No block may exit while another reads its tile.
    cluster::barrier();
}

fn main() -> lockstep::Result<()> {
    let input = Buffer::from_slice(&Vec::from_iter(0..4 * TILE as u32))?;
    let map = Buffer::from_slice(&[TensorMap::tiled(&input, [input.len()], [TILE as u32], 0)?])?;
    let mut output = Buffer::filled(0, input.len())?;
    pass_on::launch(Shape::new(4, TILE).clusters(2), &map, &mut output)?;
    println!("{:?}", Vec::from_iter(output.to_vec()?.into_iter().step_by(TILE)));
    Ok(())
}
