// cuBLAS's functions whose symbols end in _v2, as __REVISED(name, parameters after the handle).
// clang-format off

#define __IN(T, x) const T* x, int inc##x
#define __OUT(T, x) T* x, int inc##x
#define __MATRIX(T, a) const T* a, int ld##a
#define __TRIANGLE cublasFillMode_t fill, cublasOperation_t op, cublasDiagType_t diagonal
#define __SYMMETRIC cublasFillMode_t fill, int n
#define __RANK_K cublasFillMode_t fill, cublasOperation_t op, int n, int k

__REVISED(cublasGetVersion, int* version)
__REVISED(cublasSetStream, cudaStream_t stream)
__REVISED(cublasGetStream, cudaStream_t* stream)
__REVISED(cublasSetPointerMode, cublasPointerMode_t mode)
__REVISED(cublasGetPointerMode, cublasPointerMode_t* mode)
__REVISED(cublasSetWorkspace, void* workspace, size_t bytes)

// X and x are a type's letter, and R is the type of its norms.
#define __ANY(X, x_, norm, T, R)                                                                   \
  __REVISED(cublasI##x_##amax, int n, __IN(T, x), int* result)                                     \
  __REVISED(cublasI##x_##amin, int n, __IN(T, x), int* result)                                     \
  __REVISED(cublas##norm##asum, int n, __IN(T, x), R* result)                                      \
  __REVISED(cublas##norm##nrm2, int n, __IN(T, x), R* result)                                      \
  __REVISED(cublas##X##axpy, int n, const T* alpha, __IN(T, x), __OUT(T, y))                       \
  __REVISED(cublas##X##copy, int n, __IN(T, x), __OUT(T, y))                                       \
  __REVISED(cublas##X##scal, int n, const T* alpha, __OUT(T, x))                                   \
  __REVISED(cublas##X##swap, int n, __OUT(T, x), __OUT(T, y))                                      \
  __REVISED(cublas##X##gemv, cublasOperation_t op, int m, int n, const T* alpha, __MATRIX(T, a),   \
            __IN(T, x), const T* beta, __OUT(T, y))                                                \
  __REVISED(cublas##X##gbmv, cublasOperation_t op, int m, int n, int below, int above,             \
            const T* alpha, __MATRIX(T, a), __IN(T, x), const T* beta, __OUT(T, y))                \
  __TRIANGULAR(X, mv, T)                                                                           \
  __TRIANGULAR(X, sv, T)                                                                           \
  __REVISED(cublas##X##gemm, cublasOperation_t onA, cublasOperation_t onB, int m, int n, int k,    \
            const T* alpha, __MATRIX(T, a), __MATRIX(T, b), const T* beta, T* c, int ldc)          \
  __LEVEL_3(X##sy, T, T)                                                                           \
  __REVISED(cublas##X##trmm, cublasSideMode_t side, __TRIANGLE, int m, int n, const T* alpha,      \
            __MATRIX(T, a), __MATRIX(T, b), T* c, int ldc)                                         \
  __REVISED(cublas##X##trsm, cublasSideMode_t side, __TRIANGLE, int m, int n, const T* alpha,      \
            __MATRIX(T, a), T* b, int ldb)

#define __TRIANGULAR(X, action, T)                                                                 \
  __REVISED(cublas##X##tr##action, __TRIANGLE, int n, __MATRIX(T, a), __OUT(T, x))                 \
  __REVISED(cublas##X##tb##action, __TRIANGLE, int n, int k, __MATRIX(T, a), __OUT(T, x))          \
  __REVISED(cublas##X##tp##action, __TRIANGLE, int n, const T* a, __OUT(T, x))

// For a symmetric or Hermitian matrix that is stored whole, as a band, or packed.
#define __LEVEL_2(whole, band, packed, T, R)                                                       \
  __REVISED(cublas##whole##mv, __SYMMETRIC, const T* alpha, __MATRIX(T, a), __IN(T, x),            \
            const T* beta, __OUT(T, y))                                                            \
  __REVISED(cublas##band##mv, __SYMMETRIC, int k, const T* alpha, __MATRIX(T, a), __IN(T, x),      \
            const T* beta, __OUT(T, y))                                                            \
  __REVISED(cublas##packed##mv, __SYMMETRIC, const T* alpha, const T* a, __IN(T, x),               \
            const T* beta, __OUT(T, y))                                                            \
  __REVISED(cublas##whole##r, __SYMMETRIC, const R* alpha, __IN(T, x), T* a, int lda)              \
  __REVISED(cublas##packed##r, __SYMMETRIC, const R* alpha, __IN(T, x), T* a)                      \
  __REVISED(cublas##whole##r2, __SYMMETRIC, const T* alpha, __IN(T, x), __IN(T, y), T* a, int lda) \
  __REVISED(cublas##packed##r2, __SYMMETRIC, const T* alpha, __IN(T, x), __IN(T, y), T* a)

#define __LEVEL_3(kind, T, R)                                                                      \
  __REVISED(cublas##kind##mm, cublasSideMode_t side, cublasFillMode_t fill, int m, int n,          \
            const T* alpha, __MATRIX(T, a), __MATRIX(T, b), const T* beta, T* c, int ldc)          \
  __REVISED(cublas##kind##rk, __RANK_K, const R* alpha, __MATRIX(T, a), const R* beta, T* c,       \
            int ldc)                                                                               \
  __REVISED(cublas##kind##r2k, __RANK_K, const T* alpha, __MATRIX(T, a), __MATRIX(T, b),           \
            const R* beta, T* c, int ldc)

#define __PRODUCTS(X, suffix, T)                                                                   \
  __REVISED(cublas##X##dot##suffix, int n, __IN(T, x), __IN(T, y), T* result)                      \
  __REVISED(cublas##X##ger##suffix, int m, int n, const T* alpha, __IN(T, x), __IN(T, y), T* a,    \
            int lda)

#define __REAL(X, x_, T)                                                                           \
  __ANY(X, x_, X, T, T)                                                                            \
  __PRODUCTS(X, , T)                                                                               \
  __LEVEL_2(X##sy, X##sb, X##sp, T, T)                                                             \
  __REVISED(cublas##X##rot, int n, __OUT(T, x), __OUT(T, y), const T* c, const T* s)               \
  __REVISED(cublas##X##rotg, T* a, T* b, T* c, T* s)                                               \
  __REVISED(cublas##X##rotm, int n, __OUT(T, x), __OUT(T, y), const T* parameters)                 \
  __REVISED(cublas##X##rotmg, T* d1, T* d2, T* x1, const T* y1, T* parameters)

#define __COMPLEX(X, x_, norm, mixed, T, R)                                                        \
  __ANY(X, x_, norm, T, R)                                                                         \
  __PRODUCTS(X, u, T)                                                                              \
  __PRODUCTS(X, c, T)                                                                              \
  __LEVEL_2(X##he, X##hb, X##hp, T, R)                                                             \
  __LEVEL_3(X##he, T, R)                                                                           \
  __REVISED(cublas##mixed##scal, int n, const R* alpha, __OUT(T, x))                               \
  __REVISED(cublas##mixed##rot, int n, __OUT(T, x), __OUT(T, y), const R* c, const R* s)

__REAL(S, s, float)
__REAL(D, d, double)
__COMPLEX(C, c, Sc, Cs, cuComplex, float)
__COMPLEX(Z, z, Dz, Zd, cuDoubleComplex, double)

#undef __COMPLEX
#undef __REAL
#undef __PRODUCTS
#undef __LEVEL_3
#undef __LEVEL_2
#undef __TRIANGULAR
#undef __ANY
#undef __RANK_K
#undef __SYMMETRIC
#undef __TRIANGLE
#undef __MATRIX
#undef __OUT
#undef __IN
#undef __REVISED
