use std::fmt;

/// A size in up to three dimensions, made from `x`, `(x, y)` or `(x, y, z)`.
#[derive(Clone, Copy, Debug)]
pub struct Extent(pub(super) [usize; 3]);

impl From<usize> for Extent {
    fn from(x: usize) -> Self {
        Self([x, 1, 1])
    }
}

impl From<(usize, usize)> for Extent {
    fn from((x, y): (usize, usize)) -> Self {
        Self([x, y, 1])
    }
}

impl From<(usize, usize, usize)> for Extent {
    fn from(sizes: (usize, usize, usize)) -> Self {
        Self(sizes.into())
    }
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(super) grid: Extent,
    pub(super) block: Extent,
    pub(super) shared_bytes: usize,
    pub(super) cluster: Option<Extent>,
}

impl Shape {
    /// A `grid` of blocks, each of `block` threads.
    pub fn new(grid: impl Into<Extent>, block: impl Into<Extent>) -> Self {
        Self { grid: grid.into(), block: block.into(), shared_bytes: 0, cluster: None }
    }

    /// As many blocks of `block` threads as it takes to have `threads`.
    pub fn covering(threads: impl Into<Extent>, block: impl Into<Extent>) -> Self {
        let (threads, block) = (threads.into(), block.into());
        Self::new(Extent([0, 1, 2].map(|i| threads.0[i].div_ceil(block.0[i].max(1)))), block)
    }

    /// Gives each block this much [`dynamic_shared`](crate::dynamic_shared) memory.
    pub fn shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Groups the grid's blocks into [clusters](crate::cluster) of this size.
    pub fn clusters(self, blocks: impl Into<Extent>) -> Self {
        Self { cluster: Some(blocks.into()), ..self }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a grid of {:?} blocks of {:?} threads", self.grid.0, self.block.0)?;
        match self.shared_bytes {
            0 => Ok(()),
            bytes => write!(formatter, " and {bytes} shared bytes"),
        }
    }
}
