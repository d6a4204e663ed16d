// hipRTC, over lockstep's compiler.
#pragma once

#include <stdlib.h>

#include "../lockstep/api_common.h"

typedef struct _hiprtcProgram* hiprtcProgram;

typedef enum hiprtcResult {
  HIPRTC_SUCCESS,
  HIPRTC_ERROR_OUT_OF_MEMORY,
  HIPRTC_ERROR_PROGRAM_CREATION_FAILURE,
  HIPRTC_ERROR_INVALID_INPUT,
  HIPRTC_ERROR_INVALID_PROGRAM,
  HIPRTC_ERROR_INVALID_OPTION,
  HIPRTC_ERROR_COMPILATION,
  HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE,
  HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
  HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
  HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
  HIPRTC_ERROR_INTERNAL_ERROR,
} hiprtcResult;

#define __CALL __LOCKSTEP_API hiprtcResult

#ifdef __cplusplus
extern "C" {
#endif

__LOCKSTEP_API const char* hiprtcGetErrorString(hiprtcResult result);
__CALL hiprtcVersion(int* major, int* minor);
__CALL hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                           int headerCount, const char* const* headers,
                           const char* const* headerNames);
__CALL hiprtcDestroyProgram(hiprtcProgram* program);
__CALL hiprtcAddNameExpression(hiprtcProgram program, const char* expression);
__CALL hiprtcCompileProgram(hiprtcProgram program, int optionCount, const char* const* options);
__CALL hiprtcGetLoweredName(hiprtcProgram program, const char* expression, const char** name);
__CALL hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes);
__CALL hiprtcGetProgramLog(hiprtcProgram program, char* log);
__CALL hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes);
__CALL hiprtcGetCode(hiprtcProgram program, char* code);

#ifdef __cplusplus
}
#endif

#undef __CALL
