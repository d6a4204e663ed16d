//! Where a thread is in its launch, and the barrier of its block.

use crate::operations;

/// A position or a size in three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Dim3 {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

macro_rules! each_axis {
    ($operation:ident) => {{
        let read = |axis| unsafe { operations::$operation(axis) as usize };
        Dim3 { x: read(0), y: read(1), z: read(2) }
    }};
}

/// The thread's position in its block.
#[inline(always)]
pub fn index() -> Dim3 {
    each_axis!(thread_index)
}

/// The block's position in the grid.
#[inline(always)]
pub fn block_index() -> Dim3 {
    each_axis!(block_index)
}

/// The size of a block, in threads.
#[inline(always)]
pub fn block_size() -> Dim3 {
    each_axis!(block_size)
}

/// The size of the grid, in blocks.
#[inline(always)]
pub fn grid_size() -> Dim3 {
    each_axis!(grid_size)
}

/// The thread's position among all threads of the launch.
#[inline(always)]
pub fn global_position() -> Dim3 {
    let (thread, block, size) = (index(), block_index(), block_size());
    Dim3 {
        x: block.x * size.x + thread.x,
        y: block.y * size.y + thread.y,
        z: block.z * size.z + thread.z,
    }
}

/// The size of the launch, in threads.
#[inline(always)]
pub fn global_size() -> Dim3 {
    let (grid, block) = (grid_size(), block_size());
    Dim3 { x: grid.x * block.x, y: grid.y * block.y, z: grid.z * block.z }
}

/// The thread's position in a launch of one dimension: the `x` of [`global_position`].
#[inline(always)]
pub fn global_index() -> usize {
    global_position().x
}

/// Waits for every thread of the block, whose earlier writes are then visible.
#[inline(always)]
pub fn barrier() {
    unsafe { operations::barrier() }
}
