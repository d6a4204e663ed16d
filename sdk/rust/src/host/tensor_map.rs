use super::driver::{Driver, Status};
use super::{Buffer, Error, Result};
use std::ffi::c_uint;

/// Describes a tensor to the copy instructions of `sm_90` and later. A kernel takes it by
/// reference, from a [`Buffer`].
#[derive(Clone, Copy)]
#[repr(C, align(128))]
pub struct TensorMap([u64; 16]);

type Encode = unsafe extern "C" fn(
    *mut TensorMap,
    c_uint,
    u32,
    u64,
    *const u64,
    *const u64,
    *const u32,
    *const u32,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
) -> Status;

impl TensorMap {
    /// For boxes of a dense tensor, with the innermost axis first. `swizzle` is 0, 32, 64 or 128
    /// bytes. Elements are moved as integers, and those outside the tensor read as zero.
    pub fn tiled<T: Copy, const RANK: usize>(
        tensor: &Buffer<T>,
        extents: [usize; RANK],
        tile: [u32; RANK],
        swizzle: usize,
    ) -> Result<Self> {
        if extents.iter().try_fold(1_usize, |all, &each| all.checked_mul(each))
            != Some(tensor.len())
        {
            return Err(Error(format!("{} elements are no tensor of {extents:?}", tensor.len())));
        }
        let code = |sizes: &[usize], size, what| match sizes.iter().position(|&each| each == size) {
            Some(code) => Ok(code as c_uint),
            None => Err(Error(format!("a tensor map cannot have {what} of {size} bytes"))),
        };
        let element = [0, 1, 2, 4][code(&[1, 2, 4, 8], size_of::<T>(), "elements")? as usize];
        let swizzle = code(&[0, 32, 64, 128], swizzle, "a swizzle")?;
        let extents = extents.map(|extent| extent as u64);
        let mut stride = size_of::<T>() as u64;
        let strides = extents.map(|extent| {
            stride *= extent;
            stride
        });
        let (driver, mut map) = (Driver::get()?, Self([0; 16]));
        let status = unsafe {
            driver.find::<Encode>(c"cuTensorMapEncodeTiled")?(
                &mut map,
                element,
                RANK as u32,
                tensor.as_ptr() as u64,
                extents.as_ptr(),
                strides.as_ptr(),
                tile.as_ptr(),
                [1; RANK].as_ptr(),
                0,
                swizzle,
                0,
                0,
            )
        };
        driver.check(status, format_args!("making a tensor map")).map(|()| map)
    }
}
