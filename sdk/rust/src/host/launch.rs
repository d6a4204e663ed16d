//! Collects a kernel's arguments, and runs it.

use super::argument::Elements;
use super::driver::{ClusterAttribute, Configuration, Driver, Handle, LaunchWithAttributes};
use super::{Argument, Error, Result, Shape, Stream};
use crate::parameter::{Kind, instance_name};
use std::ffi::{CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

const MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
const NOT_FOUND: c_int = 500;

/// A launch whose arguments are being collected.
pub struct Launch {
    name: &'static str,
    symbol: String,
    /// Ends the symbol if several kernels have this name.
    id: u64,
    /// The most that the parameters allow the shape to have.
    dimensions: usize,
    /// The bytes of each parameter, with any padding.
    parameters: Vec<Vec<MaybeUninit<u8>>>,
}

impl Launch {
    /// Naming the entry point is what makes rustc compile this instance of a generic kernel.
    pub fn new(name: &'static str, module: &str, types: &str, id: u64, _: unsafe fn()) -> Self {
        let symbol = instance_name(name, module, types);
        Self { name, symbol, id, dimensions: 3, parameters: Vec::new() }
    }

    /// Adds the next argument.
    pub fn push<P>(&mut self, kind: Kind, argument: impl Argument<P>) -> Result<()> {
        let is_reference = std::any::type_name::<P>().starts_with('&');
        let Some(Elements { address, length, width }) = argument.elements() else {
            if is_reference {
                return Err(self.refuse("a reference to the host's memory; pass a Buffer"));
            }
            self.push_bytes(&argument);
            return Ok(());
        };
        self.push_bytes(&address);
        match kind {
            Kind::Slice => self.push_bytes(&length),
            Kind::Output => {
                self.push_bytes(&length);
                self.dimensions = 1;
            }
            Kind::Output2d => {
                let height = length.checked_div(width).unwrap_or(0);
                if width * height != length {
                    return Err(self.refuse(&format!("{length} elements as rows of {width}")));
                }
                self.push_bytes(&width);
                self.push_bytes(&height);
                self.dimensions = self.dimensions.min(2);
            }
            _ if is_reference && length == 0 => {
                return Err(self.refuse("a reference into an empty buffer"));
            }
            Kind::Value | Kind::Pointer | Kind::Reference => {}
        }
        Ok(())
    }

    /// Runs the kernel and waits for it.
    ///
    /// # Safety
    /// The arguments must suit the kernel.
    pub unsafe fn run(self, shape: Shape) -> Result<()> {
        unsafe { self.start(None, shape)? };
        let driver = Driver::get()?;
        let status = unsafe { (driver.functions.synchronize)() };
        driver.check(status, format_args!("kernel '{}'", self.name))
    }

    /// Adds the kernel to the stream, or to the default one. A grid without blocks runs nothing.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub unsafe fn start(&self, stream: Option<&Stream>, shape: Shape) -> Result<()> {
        if shape.grid.0.contains(&0) {
            return Ok(());
        }
        if (self.dimensions..3).any(|axis| shape.grid.0[axis] > 1 || shape.block.0[axis] > 1) {
            let output = if self.dimensions == 1 { "Output" } else { "Output2d" };
            return Err(self.refuse(&format!(
                "{shape}: threads would share the elements of its {output}, which has {}",
                if self.dimensions == 1 { "one dimension" } else { "two dimensions" }
            )));
        }
        let driver = Driver::get()?;
        let function = self.find(driver)?;
        // The driver refuses sizes that are too large, so it is given the largest.
        let narrow = |size| u32::try_from(size).unwrap_or(u32::MAX);
        let ([gx, gy, gz], [bx, by, bz]) = (shape.grid.0.map(narrow), shape.block.0.map(narrow));
        let shared = narrow(shape.shared_bytes);
        let pointers: Vec<*const c_void> =
            self.parameters.iter().map(|bytes| bytes.as_ptr().cast()).collect();
        let (functions, name) = (&driver.functions, self.name);
        unsafe {
            if shared != 0 {
                // Much shared memory has to be asked for. If that fails, so does the launch.
                (functions.set_attribute)(function, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared as c_int);
            }
            let (stream, list) = (stream.map_or(null_mut(), Stream::handle), pointers.as_ptr());
            let status = if let Some(cluster) = shape.cluster {
                let attributes = &ClusterAttribute::new(cluster.0.map(narrow));
                let (grid, block) = ([gx, gy, gz], [bx, by, bz]);
                let configuration = Configuration {
                    grid,
                    block,
                    shared_bytes: shared,
                    stream,
                    attributes,
                    attribute_count: 1,
                };
                driver.find::<LaunchWithAttributes>(c"cuLaunchKernelEx")?(
                    &configuration,
                    function,
                    list,
                    null(),
                )
            } else {
                (functions.launch)(function, gx, gy, gz, bx, by, bz, shared, stream, list, null())
            };
            driver.check(status, format_args!("launching kernel '{name}' with {shape}"))
        }
    }

    fn push_bytes<T>(&mut self, value: &T) {
        let start = std::ptr::from_ref(value).cast();
        if size_of::<T>() != 0 {
            self.parameters
                .push(unsafe { std::slice::from_raw_parts(start, size_of::<T>()) }.into());
        }
    }

    fn refuse(&self, what: &str) -> Error {
        Error(format!("kernel '{}' cannot be given {what}", self.name))
    }

    fn find(&self, driver: &Driver) -> Result<Handle> {
        let look_for = |symbol: String| {
            let (symbol, mut function) = (CString::new(symbol).unwrap_or_default(), null_mut());
            let find = driver.functions.find_function;
            (unsafe { find(&mut function, driver.module, symbol.as_ptr()) }, function)
        };
        let name = &self.symbol;
        let mut found = look_for(name.clone());
        if found.0 == NOT_FOUND {
            found = look_for(format!("{name}_{:016x}", self.id));
        }
        match found {
            (NOT_FOUND, _) => Err(Error(format!(
                "the program has no kernel '{name}'; build all of it with lockstep or lockstep-rustc. \
                 A doctest has only the kernels that its library has or launches"
            ))),
            (status, function) => {
                driver.check(status, format_args!("finding kernel '{name}'")).map(|()| function)
            }
        }
    }
}
