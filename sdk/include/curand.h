// cuRAND's host API, for the generators XORWOW and Philox. On the virtual GPU, the host computes
// it.
#ifndef CURAND_H_
#define CURAND_H_

#include "cuda_runtime.h"
#include "library_types.h"

#define CURAND_VER_MAJOR 10
#define CURAND_VER_MINOR 4
#define CURAND_VER_PATCH 0
#define CURAND_VERSION 10400
#define CURANDAPI

typedef struct curandGenerator_st* curandGenerator_t;

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS = 0,
  CURAND_STATUS_VERSION_MISMATCH = 100,
  CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED,
  CURAND_STATUS_TYPE_ERROR,
  CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE = 201,
  CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED,
  CURAND_STATUS_ARCH_MISMATCH,
  CURAND_STATUS_INTERNAL_ERROR = 999,
} curandStatus_t;

typedef enum curandRngType {
  CURAND_RNG_TEST = 0,
  CURAND_RNG_PSEUDO_DEFAULT = 100,
  CURAND_RNG_PSEUDO_XORWOW = 101,
  CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141,
  CURAND_RNG_PSEUDO_MT19937 = 142,
  CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200,
  CURAND_RNG_QUASI_SOBOL32,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
  CURAND_RNG_QUASI_SOBOL64,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL64,
} curandRngType_t;

typedef enum curandOrdering {
  CURAND_ORDERING_PSEUDO_BEST = 100,
  CURAND_ORDERING_PSEUDO_DEFAULT,
  CURAND_ORDERING_PSEUDO_SEEDED,
  CURAND_ORDERING_PSEUDO_LEGACY,
  CURAND_ORDERING_PSEUDO_DYNAMIC,
  CURAND_ORDERING_QUASI_DEFAULT = 201,
} curandOrdering_t;

#define __CALL __LOCKSTEP_API curandStatus_t

#ifdef __cplusplus
extern "C" {
#endif

__CALL curandGetVersion(int* version);
__CALL curandGetProperty(libraryPropertyType property, int* value);
__CALL curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type);
__CALL curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type);
__CALL curandDestroyGenerator(curandGenerator_t generator);
__CALL curandSetStream(curandGenerator_t generator, cudaStream_t stream);
__CALL curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed);
__CALL curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset);
__CALL curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering);
__CALL curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions);
__CALL curandGenerateSeeds(curandGenerator_t generator);
__CALL curandGenerate(curandGenerator_t generator, unsigned* to, size_t count);
__CALL curandGenerateLongLong(curandGenerator_t generator, unsigned long long* to, size_t count);
__CALL curandGenerateUniform(curandGenerator_t generator, float* to, size_t count);
__CALL curandGenerateUniformDouble(curandGenerator_t generator, double* to, size_t count);
__CALL curandGenerateNormal(curandGenerator_t generator, float* to, size_t count, float mean,
                            float deviation);
__CALL curandGenerateNormalDouble(curandGenerator_t generator, double* to, size_t count,
                                  double mean, double deviation);
__CALL curandGenerateLogNormal(curandGenerator_t generator, float* to, size_t count, float mean,
                               float deviation);
__CALL curandGenerateLogNormalDouble(curandGenerator_t generator, double* to, size_t count,
                                     double mean, double deviation);

#ifdef __cplusplus
}
#endif

#undef __CALL

#endif
