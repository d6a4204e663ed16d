// The part of NVML with which programs find out what GPUs there are.
#ifndef __nvml_nvml_h__
#define __nvml_nvml_h__

#include "lockstep/api_common.h"

#define NVML_API_VERSION 13
#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE 32
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE 80
#define NVML_CUDA_DRIVER_VERSION_MAJOR(version) ((version) / 1000)
#define NVML_CUDA_DRIVER_VERSION_MINOR(version) ((version) % 1000 / 10)

#define nvmlInit nvmlInit_v2
#define nvmlDeviceGetCount nvmlDeviceGetCount_v2
#define nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2
#define nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2
#define nvmlDeviceGetPciInfo nvmlDeviceGetPciInfo_v3

typedef struct nvmlDevice_st* nvmlDevice_t;

typedef enum nvmlReturn_enum {
  NVML_SUCCESS,
  NVML_ERROR_UNINITIALIZED,
  NVML_ERROR_INVALID_ARGUMENT,
  NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NO_PERMISSION,
  NVML_ERROR_ALREADY_INITIALIZED,
  NVML_ERROR_NOT_FOUND,
  NVML_ERROR_INSUFFICIENT_SIZE,
  NVML_ERROR_INSUFFICIENT_POWER,
  NVML_ERROR_DRIVER_NOT_LOADED,
  NVML_ERROR_TIMEOUT,
  NVML_ERROR_IRQ_ISSUE,
  NVML_ERROR_LIBRARY_NOT_FOUND,
  NVML_ERROR_FUNCTION_NOT_FOUND,
  NVML_ERROR_CORRUPTED_INFOROM,
  NVML_ERROR_GPU_IS_LOST,
  NVML_ERROR_MEMORY = 20,
  NVML_ERROR_UNKNOWN = 999,
} nvmlReturn_t;

typedef enum {
  NVML_COMPUTEMODE_DEFAULT,
  NVML_COMPUTEMODE_EXCLUSIVE_THREAD,
  NVML_COMPUTEMODE_PROHIBITED,
  NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
} nvmlComputeMode_t;

typedef enum {
  NVML_BRAND_UNKNOWN,
  NVML_BRAND_QUADRO,
  NVML_BRAND_TESLA,
  NVML_BRAND_NVS,
  NVML_BRAND_GRID,
  NVML_BRAND_GEFORCE,
  NVML_BRAND_TITAN,
  NVML_BRAND_NVIDIA_VAPPS,
  NVML_BRAND_NVIDIA_VPC,
  NVML_BRAND_NVIDIA_VCS,
  NVML_BRAND_NVIDIA_VWS,
  NVML_BRAND_NVIDIA_CLOUD_GAMING,
  NVML_BRAND_QUADRO_RTX,
  NVML_BRAND_NVIDIA_RTX,
  NVML_BRAND_NVIDIA,
  NVML_BRAND_GEFORCE_RTX,
  NVML_BRAND_TITAN_RTX,
} nvmlBrandType_t;

typedef enum {
  NVML_TEMPERATURE_GPU,
} nvmlTemperatureSensors_t;

typedef enum {
  NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
  NVML_TEMPERATURE_THRESHOLD_SLOWDOWN,
} nvmlTemperatureThresholds_t;

typedef enum {
  NVML_CLOCK_GRAPHICS,
  NVML_CLOCK_SM,
  NVML_CLOCK_MEM,
  NVML_CLOCK_VIDEO,
} nvmlClockType_t;

typedef struct nvmlMemory_st {
  unsigned long long total, free, used;
} nvmlMemory_t;

typedef struct nvmlMemory_v2_st {
  unsigned version;
  unsigned long long total, reserved, free, used;
} nvmlMemory_v2_t;

#define nvmlMemory_v2 ((unsigned)sizeof(nvmlMemory_v2_t) | 2u << 24)

typedef struct nvmlPciInfo_st {
  char busIdLegacy[16];
  unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
  char busId[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
} nvmlPciInfo_t;

typedef struct nvmlUtilization_st {
  unsigned gpu, memory;
} nvmlUtilization_t;

#define __CALL __LOCKSTEP_API nvmlReturn_t

#ifdef __cplusplus
extern "C" {
#endif

__LOCKSTEP_API const char* nvmlErrorString(nvmlReturn_t result);
__CALL nvmlInit(void);
__CALL nvmlInitWithFlags(unsigned flags);
__CALL nvmlShutdown(void);
__CALL nvmlSystemGetDriverVersion(char* text, unsigned bytes);
__CALL nvmlSystemGetNVMLVersion(char* text, unsigned bytes);
__CALL nvmlSystemGetCudaDriverVersion(int* version);
__CALL nvmlSystemGetCudaDriverVersion_v2(int* version);
__CALL nvmlDeviceGetCount(unsigned* count);
__CALL nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device);
__CALL nvmlDeviceGetHandleByPciBusId(const char* text, nvmlDevice_t* device);
__CALL nvmlDeviceGetHandleByUUID(const char* text, nvmlDevice_t* device);
__CALL nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index);
__CALL nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned* number);
__CALL nvmlDeviceGetName(nvmlDevice_t device, char* text, unsigned bytes);
__CALL nvmlDeviceGetBrand(nvmlDevice_t device, nvmlBrandType_t* brand);
__CALL nvmlDeviceGetUUID(nvmlDevice_t device, char* text, unsigned bytes);
__CALL nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t* info);
__CALL nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor);
__CALL nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t* mode);
__CALL nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory);
__CALL nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory);

// The virtual GPU has no sensors, and these say that they are not supported.
__CALL nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                unsigned* degrees);
__CALL nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device, nvmlTemperatureThresholds_t threshold,
                                         unsigned* degrees);
__CALL nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts);
__CALL nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned* milliwatts);
__CALL nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned* percent);
__CALL nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates);
__CALL nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz);
__CALL nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz);

#ifdef __cplusplus
}
#endif

#undef __CALL

#endif
