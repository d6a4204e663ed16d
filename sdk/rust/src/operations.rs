//! The functions that lockstep's compiler supplies. On the host they panic.
#![allow(missing_docs, clippy::missing_safety_doc)]

macro_rules! operations {
    ($abi:literal, $prefix:literal: $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(lockstep_device)]
        unsafe extern $abi {
            $(#[link_name = concat!($prefix, stringify!($name))]
            pub fn $name($($argument: $type),*) $(-> $result)?;)*
        }
        $(#[cfg(not(lockstep_device))]
        pub unsafe fn $name($(_: $type),*) $(-> $result)? {
            panic!("lockstep's device functions work only in a kernel; start one with NAME::launch")
        })*
    };
}

// The portable operations, which other languages use too.
operations! { "C", "lockstep_":
    fn thread_index(axis: u32) -> u32;
    fn block_index(axis: u32) -> u32;
    fn block_size(axis: u32) -> u32;
    fn grid_size(axis: u32) -> u32;
    fn barrier();
    fn lane_index() -> u32;
    fn wave_size() -> u32;
    fn wave_barrier();
    fn wave_ballot(members: u64, predicate: u32) -> u64;
    fn wave_shuffle(members: u64, word: u32, lane: u32) -> u32;
    fn dynamic_shared() -> *mut u8;
    fn atomic_add_f32(address: *mut f32, value: f32) -> f32;
    fn atomic_add_f64(address: *mut f64, value: f64) -> f64;
}

#[cfg(lockstep_device)]
unsafe extern "C" {
    #[link_name = "lockstep_printf"]
    pub fn printf(format: *const u8, ...);
    #[link_name = "lockstep_fail"]
    pub fn fail(message: *const u8, file: *const u8, line: u32, function: *const u8) -> !;
}

// Marks that the compiler's Rust front end reads and removes.
operations! { "Rust", "lockstep.rust.":
    fn begin_kernel(name: &str, module: &str, types: &str, id: u64);
    fn parameter(
        slot: *mut u8, words: usize, is_reference: bool, size: usize, alignment: usize, type_: &str
    );
    fn shared(size: usize, alignment: usize) -> *mut u8;
    fn is_nvidia() -> bool;
}

#[cfg(lockstep_device)]
unsafe extern "C" {
    /// Takes a constraint and an address for each operand.
    #[link_name = "lockstep.rust.inline_ptx"]
    pub fn inline_ptx(text: *const u8, ...);
}

/// Calls one of the functions that take any number of arguments.
#[cfg(lockstep_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! __device_call {
    ($name:ident $(, $argument:expr)*) => { $crate::__private::$name($($argument),*) };
}

#[cfg(not(lockstep_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! __device_call {
    ($name:ident $(, $argument:expr)*) => { $crate::__private::only_in_a_kernel(($($argument,)*)) };
}

/// It is `unsafe` only to look like the functions that it stands for.
pub unsafe fn only_in_a_kernel<T>(_: T) {
    panic!("ptx! and printf! work only in a kernel");
}
