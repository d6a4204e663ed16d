//! An ordinary crate, which knows nothing of GPUs.
#![no_std]

#[derive(Clone, Copy)]
pub struct Line {
    pub slope: f32,
    pub intercept: f32,
}

impl Line {
    pub fn at(self, x: f32) -> f32 {
        self.slope * x + self.intercept
    }
}
