// cuFFT's plans of one to three dimensions. On the virtual GPU, the host computes them.
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "driver_types.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION 12000
#define CUFFTAPI

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

typedef enum cufftResult_t {
  CUFFT_SUCCESS,
  CUFFT_INVALID_PLAN,
  CUFFT_ALLOC_FAILED,
  CUFFT_INVALID_TYPE,
  CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR,
  CUFFT_EXEC_FAILED,
  CUFFT_SETUP_FAILED,
  CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA,
  CUFFT_INVALID_DEVICE = 11,
  CUFFT_NO_WORKSPACE = 13,
  CUFFT_NOT_IMPLEMENTED,
  CUFFT_NOT_SUPPORTED = 16,
  CUFFT_MISSING_DEPENDENCY,
  CUFFT_NVRTC_FAILURE,
  CUFFT_NVJITLINK_FAILURE,
  CUFFT_NVSHMEM_FAILURE,
} cufftResult;

// Before CUDA 13 these were codes too, and programs still name them.
#define CUFFT_INCOMPLETE_PARAMETER_LIST ((cufftResult)10)
#define CUFFT_PARSE_ERROR ((cufftResult)12)
#define CUFFT_LICENSE_ERROR ((cufftResult)15)

typedef enum cufftType_t {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c,
} cufftType;

#define __CALL __LOCKSTEP_API cufftResult
#define __MANY(Int)                                                                            \
  int rank, Int *sizes, Int *inputSizes, Int inputStride, Int inputDistance, Int *outputSizes, \
      Int outputStride, Int outputDistance, cufftType type, Int batches
// A plan is made in one step or in two, and the size of its work area can be asked for in two ways.
#define __PLANS(shape, ...)                                                      \
  __CALL cufftPlan##shape(cufftHandle* plan, __VA_ARGS__);                       \
  __CALL cufftMakePlan##shape(cufftHandle plan, __VA_ARGS__, size_t* workBytes); \
  __CALL cufftGetSize##shape(cufftHandle plan, __VA_ARGS__, size_t* workBytes);  \
  __CALL cufftEstimate##shape(__VA_ARGS__, size_t* workBytes);

#ifdef __cplusplus
extern "C" {
#endif

__CALL cufftGetVersion(int* version);
__CALL cufftGetProperty(libraryPropertyType property, int* value);
__CALL cufftCreate(cufftHandle* plan);
__CALL cufftDestroy(cufftHandle plan);
__PLANS(1d, int nx, cufftType type, int batches)
__PLANS(2d, int nx, int ny, cufftType type)
__PLANS(3d, int nx, int ny, int nz, cufftType type)
__PLANS(Many, __MANY(int))
__CALL cufftMakePlanMany64(cufftHandle plan, __MANY(long long), size_t* workBytes);
__CALL cufftGetSizeMany64(cufftHandle plan, __MANY(long long), size_t* workBytes);
__CALL cufftGetSize(cufftHandle plan, size_t* workBytes);
__CALL cufftSetWorkArea(cufftHandle plan, void* area);
__CALL cufftSetAutoAllocation(cufftHandle plan, int allocates);
__CALL cufftSetStream(cufftHandle plan, cudaStream_t stream);
__CALL cufftExecC2C(cufftHandle plan, cufftComplex* from, cufftComplex* to, int direction);
__CALL cufftExecR2C(cufftHandle plan, cufftReal* from, cufftComplex* to);
__CALL cufftExecC2R(cufftHandle plan, cufftComplex* from, cufftReal* to);
__CALL cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* from, cufftDoubleComplex* to,
                    int direction);
__CALL cufftExecD2Z(cufftHandle plan, cufftDoubleReal* from, cufftDoubleComplex* to);
__CALL cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* from, cufftDoubleReal* to);

#ifdef __cplusplus
}
#endif

#undef __PLANS
#undef __MANY
#undef __CALL

#endif
