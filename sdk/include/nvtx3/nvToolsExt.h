// NVTX marks time for NVIDIA's profilers. As when none of them is attached, its calls do nothing.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE
} nvtxMessageType_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
  } message;
} nvtxEventAttributes_t;

#define __UNUSED __attribute__((unused))
#define __CALLS(suffix, Subject)                                          \
  static __inline__ void nvtxMark##suffix(__UNUSED Subject subject) {}    \
  static __inline__ int nvtxRangePush##suffix(__UNUSED Subject subject) { \
    return NVTX_NO_PUSH_POP_TRACKING;                                     \
  }                                                                       \
  static __inline__ nvtxRangeId_t nvtxRangeStart##suffix(__UNUSED Subject subject) { return 0; }
__CALLS(A, const char*)
__CALLS(W, const wchar_t*)
__CALLS(Ex, const nvtxEventAttributes_t*)
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxRangeEnd(__UNUSED nvtxRangeId_t range) {}
static __inline__ void nvtxNameOsThreadA(__UNUSED uint32_t thread, __UNUSED const char* name) {}
#undef __CALLS
#undef __UNUSED

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA

#endif
