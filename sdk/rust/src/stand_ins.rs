//! What the compiler puts in the place of LLVM's intrinsics; see `panic` for the names.

macro_rules! integer_powers {
    ($($name:ident: $float:ty),*) => {$(
        /// Squares and multiplies, as the host does. A constant exponent leaves only the products.
        #[unsafe(export_name = concat!("lockstep.replace:llvm.powi.", stringify!($float), ".i32"))]
        fn $name(mut base: $float, exponent: i32) -> $float {
            let (mut product, mut bits) = (1.0, exponent.unsigned_abs());
            while bits != 0 {
                if bits & 1 != 0 {
                    product *= base;
                }
                base *= base;
                bits >>= 1;
            }
            if exponent < 0 { 1.0 / product } else { product }
        }
    )*};
}

integer_powers!(powi_f32: f32, powi_f64: f64);

/// `core::hint::spin_loop`.
#[unsafe(export_name = "lockstep.replace:llvm.x86.sse2.pause")]
fn pause() {}
