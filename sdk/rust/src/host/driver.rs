//! Opens NVIDIA's driver or the virtual GPU, and loads the program's kernels.

use super::{Error, Result};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

pub type Handle = *mut c_void;
pub type Status = c_int;

// lockstep-rustc links an object that defines these, which `lockstep build --emit obj` also makes.
unsafe extern "C" {
    #[link_name = "lockstep_kernels_from_the_rustc_wrapper_lockstep_rustc"]
    safe fn lockstep_module_image() -> *const c_char;
    safe fn lockstep_virtual_driver() -> *const c_char;
}

const RTLD_LAZY: c_int = 1;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> Handle;
    fn dlsym(library: Handle, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

macro_rules! functions {
    ($($field:ident = $symbol:literal($($type:ty),*);)*) => {
        pub struct Functions {
            $(pub $field: unsafe extern "C" fn($($type),*) -> Status,)*
        }

        impl Functions {
            #[allow(clippy::missing_transmute_annotations)]
            unsafe fn bind(library: Handle) -> Result<Self> {
                let find = |symbol: &CStr| loaded(unsafe { dlsym(library, symbol.as_ptr()) });
                Ok(Self { $($field: unsafe { std::mem::transmute(find($symbol)?) },)* })
            }
        }
    };
}

functions! {
    init = c"cuInit"(c_uint);
    error_name = c"cuGetErrorName"(Status, *mut *const c_char);
    error_text = c"cuGetErrorString"(Status, *mut *const c_char);
    retain_context = c"cuDevicePrimaryCtxRetain"(*mut Handle, c_int);
    set_context = c"cuCtxSetCurrent"(Handle);
    synchronize = c"cuCtxSynchronize"();
    load_module = c"cuModuleLoadData"(*mut Handle, *const c_char);
    find_function = c"cuModuleGetFunction"(*mut Handle, Handle, *const c_char);
    set_attribute = c"cuFuncSetAttribute"(Handle, c_int, c_int);
    allocate = c"cuMemAlloc_v2"(*mut u64, usize);
    free = c"cuMemFree_v2"(u64);
    copy_to_device = c"cuMemcpyHtoD_v2"(u64, *const c_void, usize);
    copy_to_host = c"cuMemcpyDtoH_v2"(*mut c_void, u64, usize);
    create_stream = c"cuStreamCreate"(*mut Handle, c_uint);
    destroy_stream = c"cuStreamDestroy_v2"(Handle);
    synchronize_stream = c"cuStreamSynchronize"(Handle);
    query_stream = c"cuStreamQuery"(Handle);
    wait_for_event = c"cuStreamWaitEvent"(Handle, Handle, c_uint);
    create_event = c"cuEventCreate"(*mut Handle, c_uint);
    destroy_event = c"cuEventDestroy_v2"(Handle);
    record_event = c"cuEventRecord"(Handle, Handle);
    synchronize_event = c"cuEventSynchronize"(Handle);
    launch = c"cuLaunchKernel"(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
        *const *const c_void, *const *const c_void
    );
}

/// CUlaunchConfig.
#[repr(C)]
pub struct Configuration {
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub stream: Handle,
    pub attributes: *const ClusterAttribute,
    pub attribute_count: c_uint,
}

/// A CUlaunchAttribute.
#[repr(C)]
pub struct ClusterAttribute {
    id: u64,
    blocks: [c_uint; 3],
    unused: [c_uint; 13],
}

impl ClusterAttribute {
    pub fn new(blocks: [c_uint; 3]) -> Self {
        Self { id: 4, blocks, unused: [0; 13] }
    }
}

pub type LaunchWithAttributes = unsafe extern "C" fn(
    &Configuration,
    Handle,
    *const *const c_void,
    *const *const c_void,
) -> Status;

fn loaded(address: *mut c_void) -> Result<*mut c_void> {
    if address.is_null() { Err(Error(unsafe { text(dlerror()) })) } else { Ok(address) }
}

unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return "unknown error".into();
    }
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
}

/// The primary context of device 0, with the program's module loaded.
pub struct Driver {
    pub functions: Functions,
    pub module: Handle,
    context: Handle,
    library: Handle,
}

// The driver API may be called from any thread.
unsafe impl Send for Driver {}
unsafe impl Sync for Driver {}

impl Driver {
    /// Opens the driver on first use, and makes its context current in this thread.
    pub fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        let driver = DRIVER.get_or_init(Self::choose).as_ref().map_err(Error::clone)?;
        let status = unsafe { (driver.functions.set_context)(driver.context) };
        driver.check(status, format_args!("opening the device"))?;
        Ok(driver)
    }

    pub fn check(&self, status: Status, action: std::fmt::Arguments) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let (mut name, mut description) = (null(), null());
        unsafe {
            (self.functions.error_name)(status, &mut name);
            (self.functions.error_text)(status, &mut description);
            Err(Error(format!("{action} failed: {} ({})", text(name), text(description))))
        }
    }

    /// A function that older drivers lack, whose pointer type `F` must be.
    pub unsafe fn find<F>(&self, symbol: &CStr) -> Result<F> {
        unsafe { Ok(std::mem::transmute_copy(&loaded(dlsym(self.library, symbol.as_ptr()))?)) }
    }

    fn choose() -> Result<Self> {
        let real = || Self::open(c"libcuda.so.1".as_ptr());
        let simulated = || Self::open(lockstep_virtual_driver());
        match std::env::var("LOCKSTEP_DEVICE").unwrap_or_default().as_str() {
            "" | "auto" => real().or_else(|_| simulated()),
            "virtual" => simulated(),
            "gpu" => real().map_err(|why| {
                Error(format!(
                    "cannot use a real GPU: {why}; choose the device 'virtual' or 'auto' to run \
                     without one"
                ))
            }),
            other => Err(Error(format!("unknown device '{other}'; choose auto, gpu or virtual"))),
        }
    }

    fn open(path: *const c_char) -> Result<Self> {
        unsafe {
            let library = loaded(dlopen(path, RTLD_LAZY))?;
            let functions = Functions::bind(library)?;
            let mut driver = Self { functions, library, module: null_mut(), context: null_mut() };
            let Functions { init, retain_context, set_context, load_module, .. } = driver.functions;
            driver.check(init(0), format_args!("starting the driver"))?;
            let status = retain_context(&mut driver.context, 0);
            driver.check(status, format_args!("opening the device"))?;
            set_context(driver.context);
            let status = load_module(&mut driver.module, lockstep_module_image());
            driver.check(status, format_args!("loading the kernels"))?;
            Ok(driver)
        }
    }
}
