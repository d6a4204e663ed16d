// NVRTC, over lockstep's compiler.
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

#include "lockstep/api_common.h"

typedef struct _nvrtcProgram* nvrtcProgram;

typedef enum {
  NVRTC_SUCCESS,
  NVRTC_ERROR_OUT_OF_MEMORY,
  NVRTC_ERROR_PROGRAM_CREATION_FAILURE,
  NVRTC_ERROR_INVALID_INPUT,
  NVRTC_ERROR_INVALID_PROGRAM,
  NVRTC_ERROR_INVALID_OPTION,
  NVRTC_ERROR_COMPILATION,
  NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
  NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
  NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
  NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
  NVRTC_ERROR_INTERNAL_ERROR,
} nvrtcResult;

#define __CALL __LOCKSTEP_API nvrtcResult

#ifdef __cplusplus
extern "C" {
#endif

__LOCKSTEP_API const char* nvrtcGetErrorString(nvrtcResult result);
__CALL nvrtcVersion(int* major, int* minor);
__CALL nvrtcGetNumSupportedArchs(int* count);
__CALL nvrtcGetSupportedArchs(int* architectures);
__CALL nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                          int headerCount, const char* const* headers,
                          const char* const* headerNames);
__CALL nvrtcDestroyProgram(nvrtcProgram* program);
__CALL nvrtcAddNameExpression(nvrtcProgram program, const char* expression);
__CALL nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options);
__CALL nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name);
__CALL nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes);
__CALL nvrtcGetProgramLog(nvrtcProgram program, char* log);
__CALL nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes);
__CALL nvrtcGetPTX(nvrtcProgram program, char* ptx);
__CALL nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes);
__CALL nvrtcGetCUBIN(nvrtcProgram program, char* cubin);

#ifdef __cplusplus
}
#endif

#undef __CALL

#endif
