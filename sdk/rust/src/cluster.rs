//! Blocks that run together and can reach each other's shared memory, on `sm_90` and later.
//! [`Shape::clusters`](crate::Shape::clusters) launches them.

use crate::ptx;

/// The block's number in its cluster.
#[inline(always)]
pub fn rank() -> usize {
    let mut rank = 0_u32;
    unsafe { ptx!("mov.u32 {0}, %cluster_ctarank;", out(rank)) };
    rank as usize
}

/// The blocks in a cluster.
#[inline(always)]
pub fn size() -> usize {
    let mut size = 0_u32;
    unsafe { ptx!("mov.u32 {0}, %cluster_nctarank;", out(size)) };
    size as usize
}

/// Waits for all threads of the cluster, and makes their writes visible.
#[inline(always)]
pub fn barrier() {
    unsafe { ptx!("barrier.cluster.arrive; barrier.cluster.wait;") };
}

/// The same place of shared memory in the block of `rank`, which lasts until that block exits.
#[inline(always)]
pub fn in_block<T>(place: *mut T, rank: usize) -> *mut T {
    let mut mapped = place;
    unsafe { ptx!("mapa.u64 {0}, {1}, {2};", out(mapped), in(place), in(rank as u32)) };
    mapped
}
