# The options for each SimdLevel, and LLVM's back end.
set(LOCKSTEP_SIMD_OPTIONS "-march=x86-64" "-march=x86-64-v3" "-march=x86-64-v4 -mprefer-vector-width=512")
set(LOCKSTEP_LLVM_BACKEND LLVMX86CodeGen)
