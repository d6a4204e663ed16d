// Of cuFFT's extensions, the plans that name their data types.
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

#define __CALL __LOCKSTEP_API cufftResult

#ifdef __cplusplus
extern "C" {
#endif

__CALL cufftXtMakePlanMany(cufftHandle plan, int rank, long long* sizes, long long* inputSizes,
                           long long inputStride, long long inputDistance, cudaDataType inputType,
                           long long* outputSizes, long long outputStride, long long outputDistance,
                           cudaDataType outputType, long long batches, size_t* workBytes,
                           cudaDataType computeType);
__CALL cufftXtExec(cufftHandle plan, void* from, void* to, int direction);

#ifdef __cplusplus
}
#endif

#undef __CALL

#endif
