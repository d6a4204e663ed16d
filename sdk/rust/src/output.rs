//! Kernel parameters through which each thread may change its own element.

use crate::thread;

/// A slice with an element for each thread. `launch` takes only a shape of one dimension for it, so
/// no two threads have the same element.
#[repr(C)]
pub struct Output<T> {
    start: *mut T,
    length: usize,
}

impl<T> Output<T> {
    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The element at [`thread::global_index`], if the slice is that long.
    #[inline(always)]
    pub fn own(&mut self) -> Option<&mut T> {
        unsafe { self.get_mut(thread::global_index()) }
    }

    /// Any element, if the slice is that long.
    ///
    /// # Safety
    /// No other thread may use that element, unless a barrier separates the two.
    #[inline(always)]
    pub unsafe fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index < self.length { Some(unsafe { &mut *self.start.add(index) }) } else { None }
    }
}

/// A matrix, stored row by row, with an element for each thread. `launch` takes a shape of up to
/// two dimensions for it.
#[repr(C)]
pub struct Output2d<T> {
    start: *mut T,
    width: usize,
    height: usize,
}

impl<T> Output2d<T> {
    /// The number of columns.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The element in column `x` and row `y` of [`thread::global_position`], if there is one.
    #[inline(always)]
    pub fn own(&mut self) -> Option<&mut T> {
        let thread::Dim3 { x, y, .. } = thread::global_position();
        if x < self.width && y < self.height {
            Some(unsafe { &mut *self.start.add(y * self.width + x) })
        } else {
            None
        }
    }
}
