// NVML describes the devices that CUDA has.
// RUN: lockstep run %s -lnvidia-ml --devices 2
#include <nvml.h>

int main() {
  unsigned count = 0, degrees = 0;
  assert(nvmlDeviceGetCount(&count) == NVML_ERROR_UNINITIALIZED);
  assert(!nvmlInit() && !nvmlDeviceGetCount(&count) && count == 2);
  nvmlDevice_t device, same;
  assert(nvmlDeviceGetHandleByIndex(2, &device) == NVML_ERROR_INVALID_ARGUMENT);
  assert(!nvmlDeviceGetHandleByIndex(1, &device));

  cudaDeviceProp properties;
  char text[96];
  nvmlMemory_t memory;
  assert(!cudaGetDeviceProperties(&properties, 1));
  assert(!nvmlDeviceGetName(device, text, sizeof text) && !strcmp(text, properties.name));
  assert(nvmlDeviceGetName(device, text, 2) == NVML_ERROR_INSUFFICIENT_SIZE);
  assert(!nvmlDeviceGetMemoryInfo(device, &memory) && memory.total == properties.totalGlobalMem);
  assert(!cudaDeviceGetPCIBusId(text, sizeof text, 1));
  assert(!nvmlDeviceGetHandleByPciBusId(text, &same) && same == device);
  assert(nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &degrees) ==
         NVML_ERROR_NOT_SUPPORTED);
  assert(!nvmlShutdown());
}
