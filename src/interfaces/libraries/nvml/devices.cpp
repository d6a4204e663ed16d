// NVML's entry points. They start the driver only to ask about memory, since programs count their
// GPUs this way before they fork. Like NVIDIA's, they see the devices that CUDA has hidden.
#include <nvml.h>

#include <atomic>

#include "interfaces/libraries/common/entry.h"
#include "support/visible_devices.h"

namespace lockstep::libraries::nvml {
namespace {

constexpr Statuses<nvmlReturn_t> kNvml{"NVML", NVML_ERROR_INVALID_ARGUMENT, NVML_ERROR_MEMORY,
                                       NVML_ERROR_UNKNOWN, NVML_ERROR_NOT_SUPPORTED};

/// The first of NVIDIA's drivers for CUDA 13.0.
constexpr std::string_view kDriverVersion = "580.00";

std::atomic<int> users = 0;

template <class Body>
nvmlReturn_t whileStarted(Body body) {
  return kNvml.guarded([&] {
    c_api::require(users > 0, NVML_ERROR_UNINITIALIZED);
    body();
  });
}

/// A handle is the device's slot, plus one.
template <class Body>
nvmlReturn_t with(nvmlDevice_t device, Body body) {
  return whileStarted([&] {
    const uint64_t slot = addressOf(device) - 1;
    kNvml.require(slot < device::gpuCountFromEnvironment());
    body(static_cast<unsigned>(slot));
  });
}

void giveHandle(std::optional<unsigned> slot, nvmlDevice_t* device, nvmlReturn_t otherwise) {
  c_api::require(slot && *slot < device::gpuCountFromEnvironment(), otherwise);
  kNvml.deref(device) = reinterpret_cast<nvmlDevice_t>(uint64_t{*slot} + 1);
}

void giveText(std::string_view text, char* to, size_t bytes) {
  kNvml.require(to != nullptr);
  c_api::require(text.size() < bytes, NVML_ERROR_INSUFFICIENT_SIZE);
  *std::ranges::copy(text, to).out = '\0';
}

/// What the device presents itself as, once this process has a context.
std::pair<int, int> capability() {
  int major = 0, minor = 0;
  if (hasStarted()) {
    check(started().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    check(started().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
    return {major, minor};
  }
  const Target* chosen = device::Settings::fromEnvironment().target;
  const Target& target = chosen != nullptr ? *chosen : defaultTarget();
  return {target.major, target.minor};
}

/// Only this process's use of it counts.
nvmlMemory_t memoryOf(unsigned slot) {
  const runtime::DriverFunctions& driver = started();
  size_t total = 0;
  check(driver.cuDeviceTotalMem(&total, 0));
  size_t free = total;
  const std::vector<unsigned> visible =
      visibleDevices("CUDA_VISIBLE_DEVICES", device::gpuCountFromEnvironment());
  const auto ordinal = static_cast<CUdevice>(std::ranges::find(visible, slot) - visible.begin());
  unsigned flags = 0;
  int isActive = 0;
  if (driver.cuDevicePrimaryCtxGetState(ordinal, &flags, &isActive) == CUDA_SUCCESS &&
      isActive != 0) {
    CUcontext context = nullptr;
    check(driver.cuDevicePrimaryCtxRetain(&context, ordinal));
    check(driver.cuCtxPushCurrent(context));
    driver.cuMemGetInfo(&free, &total);
    driver.cuCtxPopCurrent(&context);
    driver.cuDevicePrimaryCtxRelease(ordinal);
  }
  return {total, free, total - free};
}

}  // namespace

extern "C" {

const char* nvmlErrorString(nvmlReturn_t result) {
  switch (result) {
    case NVML_SUCCESS:
      return "Success";
    case NVML_ERROR_UNINITIALIZED:
      return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT:
      return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED:
      return "Not Supported";
    case NVML_ERROR_NOT_FOUND:
      return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE:
      return "Insufficient Size";
    default:
      return "Unknown Error";
  }
}

nvmlReturn_t nvmlInit() {
  return kNvml.guarded([] { ++users; });
}
nvmlReturn_t nvmlInitWithFlags(unsigned /*flags*/) { return nvmlInit(); }
nvmlReturn_t nvmlShutdown() {
  return whileStarted([] { --users; });
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* text, unsigned bytes) {
  return whileStarted([&] { giveText(kDriverVersion, text, bytes); });
}
nvmlReturn_t nvmlSystemGetNVMLVersion(char* text, unsigned bytes) {
  return kNvml.guarded(
      [&] { giveText(fmt::format("{}.{}", NVML_API_VERSION, kDriverVersion), text, bytes); });
}
nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  return kNvml.guarded([&] { kNvml.deref(version) = CUDA_VERSION; });
}
nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return nvmlSystemGetCudaDriverVersion(version);
}

nvmlReturn_t nvmlDeviceGetCount(unsigned* count) {
  return whileStarted([&] { kNvml.deref(count) = device::gpuCountFromEnvironment(); });
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  return whileStarted([&] { giveHandle(index, device, NVML_ERROR_INVALID_ARGUMENT); });
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* text, nvmlDevice_t* device) {
  return whileStarted(
      [&] { giveHandle(slotAtBusId(&kNvml.deref(text)), device, NVML_ERROR_NOT_FOUND); });
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* text, nvmlDevice_t* device) {
  return whileStarted([&] {
    unsigned slot = 0;
    while (slot < device::kMostGpus && uuidTextOfDevice(slot) != &kNvml.deref(text)) ++slot;
    giveHandle(slot, device, NVML_ERROR_NOT_FOUND);
  });
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  return with(device, [&](unsigned slot) { kNvml.deref(index) = slot; });
}
nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned* number) {
  return nvmlDeviceGetIndex(device, number);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* text, unsigned bytes) {
  return with(device, [&](unsigned) {
    const auto [major, minor] = capability();
    giveText(fmt::format("lockstep virtual GPU (sm_{}{})", major, minor), text, bytes);
  });
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* text, unsigned bytes) {
  return with(device, [&](unsigned slot) { giveText(uuidTextOfDevice(slot), text, bytes); });
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t* info) {
  return with(device, [&](unsigned slot) {
    kNvml.deref(info) = {.bus = slot};
    giveText(fmt::format("0000:{:02X}:00.0", slot), info->busIdLegacy, sizeof info->busIdLegacy);
    giveText(fmt::format("00000000:{:02X}:00.0", slot), info->busId, sizeof info->busId);
  });
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  return with(device,
              [&](unsigned) { std::tie(kNvml.deref(major), kNvml.deref(minor)) = capability(); });
}

nvmlReturn_t nvmlDeviceGetBrand(nvmlDevice_t device, nvmlBrandType_t* brand) {
  return with(device, [&](unsigned) { kNvml.deref(brand) = NVML_BRAND_UNKNOWN; });
}
nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t* mode) {
  return with(device, [&](unsigned) { kNvml.deref(mode) = NVML_COMPUTEMODE_DEFAULT; });
}
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  return with(device, [&](unsigned slot) { kNvml.deref(memory) = memoryOf(slot); });
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  return with(device, [&](unsigned slot) {
    const auto [total, free, used] = memoryOf(slot);
    kNvml.deref(memory) = {nvmlMemory_v2, total, 0, free, used};
  });
}

// Many real GPUs lack these too, so programs expect the answer, and get no message.
#define WITHOUT_SENSOR(name, ...) \
  nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t, __VA_ARGS__) { return NVML_ERROR_NOT_SUPPORTED; }
WITHOUT_SENSOR(Temperature, nvmlTemperatureSensors_t, unsigned*)
WITHOUT_SENSOR(TemperatureThreshold, nvmlTemperatureThresholds_t, unsigned*)
WITHOUT_SENSOR(PowerUsage, unsigned*)
WITHOUT_SENSOR(PowerManagementLimit, unsigned*)
WITHOUT_SENSOR(FanSpeed, unsigned*)
WITHOUT_SENSOR(UtilizationRates, nvmlUtilization_t*)
WITHOUT_SENSOR(ClockInfo, nvmlClockType_t, unsigned*)
WITHOUT_SENSOR(MaxClockInfo, nvmlClockType_t, unsigned*)

// Older programs ask for the first versions.
#undef nvmlInit
#undef nvmlDeviceGetCount
#undef nvmlDeviceGetHandleByIndex
#undef nvmlDeviceGetHandleByPciBusId
#define FIRST_VERSION(name) \
  [[gnu::alias(#name "_v2")]] __LOCKSTEP_API decltype(name##_v2) name;  // NOLINT
FIRST_VERSION(nvmlInit)
FIRST_VERSION(nvmlDeviceGetCount)
FIRST_VERSION(nvmlDeviceGetHandleByIndex)
FIRST_VERSION(nvmlDeviceGetHandleByPciBusId)

}  // extern "C"

#undef nvmlDeviceGetPciInfo
#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(kNvml, name)
#include "interfaces/libraries/nvml/unsupported.inc"

}  // namespace lockstep::libraries::nvml
