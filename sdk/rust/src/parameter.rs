//! How a Rust parameter becomes kernel parameters, and how instances of generic kernels are named.

use crate::{Output, Output2d};
use core::any::TypeId;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

/// How a parameter is passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// One parameter with the value's bytes, or none if it has no bytes.
    Value,
    /// An address, which may be null.
    Pointer,
    /// An address.
    Reference,
    /// An address and a length.
    Slice,
    /// The same, for a launch of one dimension.
    Output,
    /// An address, a width and a height, for a launch of two dimensions.
    Output2d,
}

impl Kind {
    /// The number of 64-bit parameters, of which the first is an address. 0 for a value.
    pub const fn words(self) -> usize {
        match self {
            Self::Value => 0,
            Self::Pointer | Self::Reference => 1,
            Self::Slice | Self::Output => 2,
            Self::Output2d => 3,
        }
    }

    /// Whether there is an address that cannot be null.
    pub const fn is_reference(self) -> bool {
        !matches!(self, Self::Value | Self::Pointer)
    }
}

/// `Classify::<T>::KIND` finds an inherent constant if there is one, and else that of [`AsValue`].
pub struct Classify<T>(PhantomData<T>);

/// The kind of any other type.
pub trait AsValue {
    /// See [`Kind`].
    const KIND: Kind = Kind::Value;
}

impl<T> AsValue for Classify<T> {}

macro_rules! classify {
    ($($kind:ident: $($type:ty),*;)*) => {
        $($(impl<T> Classify<$type> {
            /// See [`Kind`].
            pub const KIND: Kind = Kind::$kind;
        })*)*
    };
}

classify! {
    Pointer: *const T, *mut T;
    Reference: &T, &mut T;
    Slice: &[T], &mut [T];
    Output: Output<T>;
    Output2d: Output2d<T>;
}

/// Makes the device compile a kernel that nothing calls.
#[cfg(lockstep_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($entry:expr) => {
        const _: () = {
            #[used]
            static ENTRY: unsafe fn() = $entry;
        };
    };
}

/// The host leaves kernels out, but should not warn that they are unused.
#[cfg(not(lockstep_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($entry:expr) => {
        const _: unsafe fn() = $entry;
    };
}

/// The kernel's name, then the words of its generic arguments: `map_main_closure`. Paths start from
/// the kernel's `module`, which Cargo and lockstep name differently. The compiler's `plainNameOf`
/// does the same.
pub fn instance_name(kernel: &str, module: &str, types: &str) -> String {
    let own = format!("{module}::");
    let paths = types.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ':');
    let short = paths.map(|path| path.strip_prefix(&own).unwrap_or(path));
    let short = short.map(|path| path.strip_prefix("lockstep::parameter::").unwrap_or(path));
    let words = short.flat_map(|path| path.split(':')).filter(|word| !word.is_empty());
    words.fold(kernel.to_owned(), |name, word| name + "_" + word)
}

/// Tells apart kernels of the same name. It is the same in both compilations of a crate if lockstep
/// starts both, and it folds to a constant.
#[inline(always)]
pub fn instance_id<T: 'static>() -> u64 {
    struct Word(u64);
    impl Hasher for Word {
        #[inline(always)]
        fn write_u64(&mut self, word: u64) {
            self.0 ^= word;
        }
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
        }
        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = Word(0);
    TypeId::of::<T>().hash(&mut hasher);
    hasher.finish()
}

macro_rules! constants {
    ($($name:ident: $type:ty),*) => {
        $(/// A constant parameter, as a type.
        pub struct $name<const VALUE: $type>;)*
    };
}

constants! {
    ConstBOOL: bool, ConstCHAR: char, ConstUSIZE: usize, ConstISIZE: isize,
    ConstU8: u8, ConstU16: u16, ConstU32: u32, ConstU64: u64, ConstU128: u128,
    ConstI8: i8, ConstI16: i16, ConstI32: i32, ConstI64: i64, ConstI128: i128
}
