// NVTX marks time for NVIDIA's profilers. As when none of them is attached, its calls do nothing.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;
typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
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
static __inline__ void nvtxInitialize(__UNUSED const void* reserved) {}
static __inline__ void nvtxNameCategoryA(__UNUSED uint32_t category, __UNUSED const char* name) {}

#define __DOMAIN __UNUSED nvtxDomainHandle_t domain
#define __EVENT __UNUSED const nvtxEventAttributes_t* event
static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(__UNUSED const char* name) { return NULL; }
static __inline__ nvtxDomainHandle_t nvtxDomainCreateW(__UNUSED const wchar_t* name) {
  return NULL;
}
static __inline__ void nvtxDomainDestroy(__DOMAIN) {}
static __inline__ void nvtxDomainMarkEx(__DOMAIN, __EVENT) {}
static __inline__ int nvtxDomainRangePushEx(__DOMAIN, __EVENT) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ int nvtxDomainRangePop(__DOMAIN) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ nvtxRangeId_t nvtxDomainRangeStartEx(__DOMAIN, __EVENT) { return 0; }
static __inline__ void nvtxDomainRangeEnd(__DOMAIN, __UNUSED nvtxRangeId_t range) {}
#define __TEXTS(suffix, Text)                                                                 \
  static __inline__ void nvtxDomainNameCategory##suffix(__DOMAIN, __UNUSED uint32_t category, \
                                                        __UNUSED Text name) {}                \
  static __inline__ nvtxStringHandle_t nvtxDomainRegisterString##suffix(__DOMAIN,             \
                                                                        __UNUSED Text text) { \
    return NULL;                                                                              \
  }
__TEXTS(A, const char*)
__TEXTS(W, const wchar_t*)
#undef __TEXTS
#undef __EVENT
#undef __DOMAIN
#undef __CALLS
#undef __UNUSED

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA

#endif
