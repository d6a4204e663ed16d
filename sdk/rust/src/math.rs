//! Functions that `f32` and `f64` lack as stable methods. Their own methods all work in kernels.

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident, $single:ident;)*) => {
        /// `f32` or `f64`.
        pub trait Float {
            $(#[doc(hidden)] fn $single(self) -> Self;)*
        }

        mod c {
            unsafe extern "C" {
                $(pub safe fn $name(x: f64) -> f64; pub safe fn $single(x: f32) -> f32;)*
            }
        }

        impl Float for f32 {
            $(#[inline] fn $single(self) -> Self { c::$single(self) })*
        }

        impl Float for f64 {
            $(#[inline] fn $single(self) -> Self { c::$name(self) })*
        }

        $($(#[$doc])* #[inline] pub fn $name<T: Float>(x: T) -> T { x.$single() })*
    };
}

functions! {
    /// The error function.
    erf, erff;
    /// `1 - erf(x)`, accurate for large `x` too.
    erfc, erfcf;
    /// The gamma function.
    tgamma, tgammaf;
    /// The logarithm of the gamma function's magnitude.
    lgamma, lgammaf;
}
