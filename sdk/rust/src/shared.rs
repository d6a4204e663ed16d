//! Memory that the threads of a block have in common.

use crate::operations;

/// A `&mut T` to shared memory. Each place where this is written has one `T` for each block.
///
/// ```ignore
/// let tile = unsafe { shared!([[f32; 16]; 16]) };
/// ```
///
/// # Safety
/// The memory starts uninitialised, and every thread of the block gets the same reference. Write a
/// part before reading it, and put a [`barrier`](crate::barrier) between one thread's write and
/// another's access. `lockstep check` finds both mistakes.
#[macro_export]
macro_rules! shared {
    ($type:ty) => {
        &mut *$crate::__private::shared(
            const { ::core::mem::size_of::<$type>() },
            const { ::core::mem::align_of::<$type>() },
        )
        .cast::<$type>()
    };
}

/// The start of the memory that [`Shape::shared_bytes`](crate::Shape::shared_bytes) asked for.
///
/// # Safety
/// It must have room for `length` elements. The rules of [`shared!`] apply.
#[inline(always)]
pub unsafe fn dynamic_shared<'a, T>(length: usize) -> &'a mut [T] {
    const { assert!(align_of::<T>() <= 16, "dynamic shared memory is aligned to 16 bytes") };
    unsafe { core::slice::from_raw_parts_mut(operations::dynamic_shared().cast(), length) }
}
