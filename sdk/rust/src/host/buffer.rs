use super::driver::Driver;
use super::{Error, Result};
use std::marker::PhantomData;

/// An array in device memory, freed when it is dropped.
pub struct Buffer<T: Copy> {
    address: u64,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Copy> Buffer<T> {
    /// A copy of `values`.
    pub fn from_slice(values: &[T]) -> Result<Self> {
        let bytes = size_of_val(values);
        // As in a slice, the address of nothing is aligned and not null.
        let mut address = align_of::<T>() as u64;
        if bytes != 0 {
            let driver = Driver::get()?;
            let status = unsafe { (driver.functions.allocate)(&mut address, bytes) };
            driver.check(status, format_args!("allocating {bytes} bytes"))?;
        }
        let mut buffer = Self { address, length: values.len(), element: PhantomData };
        buffer.copy_from(values)?;
        Ok(buffer)
    }

    /// `length` copies of `value`.
    pub fn filled(value: T, length: usize) -> Result<Self> {
        Self::from_slice(&vec![value; length])
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The device's address of the first element, for a structure that a kernel is to get.
    pub fn as_ptr(&self) -> *mut T {
        self.address as *mut T
    }

    /// Replaces the contents with as many `values`.
    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        if values.len() != self.length {
            let (given, length) = (values.len(), self.length);
            return Err(Error(format!("cannot copy {given} elements to a buffer of {length}")));
        }
        if self.bytes() == 0 {
            return Ok(());
        }
        let driver = Driver::get()?;
        let copy = driver.functions.copy_to_device;
        let status = unsafe { copy(self.address, values.as_ptr().cast(), self.bytes()) };
        driver.check(status, format_args!("copying to the device"))
    }

    /// A copy of the contents.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(self.length);
        if self.bytes() != 0 {
            let driver = Driver::get()?;
            let copy = driver.functions.copy_to_host;
            let status = unsafe { copy(values.as_mut_ptr().cast(), self.address, self.bytes()) };
            driver.check(status, format_args!("copying from the device"))?;
        }
        unsafe { values.set_len(self.length) };
        Ok(values)
    }

    fn bytes(&self) -> usize {
        self.length * size_of::<T>()
    }
}

impl<T: Copy> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.bytes() == 0 {
            return;
        }
        if let Ok(driver) = Driver::get() {
            unsafe { (driver.functions.free)(self.address) };
        }
    }
}
