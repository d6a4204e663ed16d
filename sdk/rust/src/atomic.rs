//! Atomic floats. Those of `core::sync::atomic` serve for integers.

use crate::operations;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

macro_rules! atomic_float {
    ($name:ident, $float:ident, $bits:ident, $add:ident) => {
        #[doc = concat!("An `", stringify!($float), "` that many threads may change at once.")]
        /// Its operations are relaxed.
        #[repr(transparent)]
        pub struct $name($bits);

        impl $name {
            /// An atomic that holds `value`.
            pub const fn new(value: $float) -> Self {
                Self($bits::new(value.to_bits()))
            }

            /// The current value.
            #[inline(always)]
            pub fn load(&self) -> $float {
                $float::from_bits(self.0.load(Relaxed))
            }

            /// Replaces the value.
            #[inline(always)]
            pub fn store(&self, value: $float) {
                self.0.store(value.to_bits(), Relaxed);
            }

            /// Adds `value`, and returns what was there before. Only a kernel can call this.
            #[inline(always)]
            pub fn fetch_add(&self, value: $float) -> $float {
                unsafe { operations::$add(self.0.as_ptr().cast(), value) }
            }
        }
    };
}

atomic_float!(AtomicF32, f32, AtomicU32, atomic_add_f32);
atomic_float!(AtomicF64, f64, AtomicU64, atomic_add_f64);
