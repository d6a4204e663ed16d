#include "interfaces/driver/code/launches.h"

#include <algorithm>

#include "interfaces/driver/callers.h"
#include "interfaces/driver/code/modules.h"
#include "interfaces/driver/code/objects.h"
#include "interfaces/driver/refusals.h"
#include "interfaces/driver/streams/events.h"
#include "support/messages.h"
#include "support/process.h"
#include "virtual_gpu/device/launch/launch.h"

namespace lockstep::driver {
namespace {

struct Call {
  explicit Call(device::LaunchRequest request) : request(std::move(request)) {}

  device::LaunchRequest request;
  std::vector<void*> arguments;  ///< Into the request's parameters.
};

/// A program that probes for a shape that fits needs no message, and one that runs out of some
/// resource could not tell which.
void requireLaunchable(const device::LaunchRequest& request) {
  using Reason = device::LaunchRefused::Reason;
  try {
    checkLaunch(request);
  } catch (const device::LaunchRefused& refusal) {
    const Reason reason = refusal.reason;
    if (reason != Reason::Shape && reason != Reason::NotResident) note("error: {}", refusal.what());
    const ApiError error{reason == Reason::Shape || reason == Reason::SharedMemory
                             ? CUDA_ERROR_INVALID_VALUE
                         : reason == Reason::NotResident ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
                         : reason == Reason::Cluster     ? CUDA_ERROR_INVALID_CLUSTER_SIZE
                                                         : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                         refusal.what()};
    if (reason == Reason::Registers) tellRefusal(RefusalKind::Registers, error);
    throw ApiError{error.code, error.why, reason == Reason::Registers};
  }
}

/// The buffer that a list of keys and values names, in which the caller has laid out the arguments.
std::span<const std::byte> packedArguments(void** extra) {
  const void* buffer = nullptr;
  const size_t* size = nullptr;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = extra[1];
    } else {
      require(*extra == CU_LAUNCH_PARAM_BUFFER_SIZE);
      size = static_cast<const size_t*>(extra[1]);
    }
  }
  if (buffer == nullptr) return {};
  return {static_cast<const std::byte*>(buffer), deref(size)};
}

std::vector<std::byte> collectArguments(const ir::KernelInfo& info, void** pointers, void** extra) {
  require(pointers == nullptr || extra == nullptr);
  if (extra != nullptr) {
    const std::span<const std::byte> packed = packedArguments(extra);
    const size_t size = device::parameterBytesOf(info);
    require(packed.size() >= size, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    return {packed.begin(), packed.begin() + size};
  }
  const auto arguments = listOf(pointers, info.parameters.size());
  require(std::ranges::count(arguments, nullptr) == 0);
  return device::packParameters(info, arguments);
}

/// The attributes that are not mentioned in this file are hints.
void refuseUnsupported(const Attributes& attributes) {
  for (const auto& [name, value] : attributes) {
    if (name == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE && value.pad[0] != 0)
      refuse("updating graphs from kernels");
  }
}

/// They may be triggered early, but need not be, so they are recorded after the kernel.
std::vector<CUevent> eventsAmong(const Attributes& attributes, const Stream& stream) {
  std::vector<CUevent> events;
  for (const auto& [name, value] : attributes) {
    if (name == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)
      events.push_back(value.programmaticEvent.event);
    if (name == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
      events.push_back(value.launchCompletionEvent.event);
  }
  for (CUevent event : events)
    require((eventFor(stream, event)->flags & CU_EVENT_DISABLE_TIMING) != 0);
  return events;
}

CUresult launch(const CUDA_KERNEL_NODE_PARAMS& wanted, CUstream handle,
                const Attributes& attributes = {}) {
  return guardedWork(RefusalKind::Launch, [&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    const Context* owner = codeObjects().functions.get(wanted.func)->module.owner;
    require(owner == nullptr || owner == &stream->context, CUDA_ERROR_INVALID_HANDLE);
    if (const CUdevice gpu = stream->context.gpu().ordinal;
        owner == nullptr && gpu != currentOrdinal()) {
      throw ApiError{CUDA_ERROR_INVALID_HANDLE,
                     fmt::format("its stream is device {}'s, and the current device is {}", gpu,
                                 currentOrdinal())};
    }
    const std::vector<CUevent> events = eventsAmong(attributes, *stream);
    const bool runs = submit(*stream, launchOperation(wanted, attributes));
    for (CUevent event : events) record(event, *stream);
    static const bool blocks = environmentVariable("CUDA_LAUNCH_BLOCKING") == "1";
    if (runs && blocks) stream->synchronize();
  });
}

}  // namespace

bool isCooperative(const Attributes& attributes) {
  const auto found = attributes.find(CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  return found != attributes.end() && found->second.cooperative != 0;
}

std::optional<Dim3> clusterOf(const Attributes& attributes) {
  const auto found = attributes.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  if (found == attributes.end()) return std::nullopt;
  const auto& [x, y, z] = found->second.clusterDim;
  return (x | y | z) != 0 ? std::optional(Dim3{x, y, z}) : std::nullopt;
}

Attributes attributesOf(const CUlaunchConfig& config) {
  Attributes attributes;
  for (const CUlaunchAttribute& attribute : listOf(config.attrs, config.numAttrs))
    attributes[attribute.id] = attribute.value;
  return attributes;
}

Operation launchOperation(const CUDA_KERNEL_NODE_PARAMS& launch, Attributes attributes) {
  refuseUnsupported(attributes);
  CUfunction handle =
      launch.func != nullptr ? launch.func : reinterpret_cast<CUfunction>(launch.kern);
  const Context* home = codeObjects().functions.get(handle)->module.owner;
  if (home == nullptr && gpus().size() > 1) home = &boundContext();
  device::LaunchRequest request{
      .function = functionOf(handle),
      .grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
      .block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
      .dynamicSharedBytes = launch.sharedMemBytes,
      .cluster = clusterOf(attributes),
      .cooperative = isCooperative(attributes),
      .gpu = home != nullptr ? static_cast<unsigned>(home->gpu().ordinal) : 0,
      .caller = findCaller()};
  requireLaunchable(request);
  request.parameters =
      collectArguments(request.function->info(), launch.kernelParams, launch.extra);

  const auto call = std::make_shared<Call>(std::move(request));
  for (const ir::Parameter& parameter : call->request.function->info().parameters)
    call->arguments.push_back(call->request.parameters.data() + parameter.offset);
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = launch};
  parameters.kernel.func = handle;
  parameters.kernel.kernelParams = call->arguments.data();
  parameters.kernel.extra = nullptr;
  return {parameters,
          [call, homeHandle = home != nullptr ? home->handle() : nullptr](const Stream& stream) {
            // A graph may hold kernels of several devices.
            device::Context& own = stream.context.work();
            device::Context& work =
                own.gpu() == call->request.gpu ? own : contexts().get(homeHandle)->work();
            stream.enqueue(device::makeLaunch(work, call->request));
          },
          call, std::move(attributes)};
}

extern "C" {

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void** arguments, void** extra) {
  return launch({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments,
                 extra, nullptr, nullptr},
                stream);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY,
                                   unsigned gridZ, unsigned blockX, unsigned blockY,
                                   unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                   void** arguments) {
  return launch({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments,
                 nullptr, nullptr, nullptr},
                stream, {{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}}});
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return guarded([&] {
    const CUlaunchConfig& c = deref(config);
    return launch({function, c.gridDimX, c.gridDimY, c.gridDimZ, c.blockDimX, c.blockDimY,
                   c.blockDimZ, c.sharedMemBytes, arguments, extra, nullptr, nullptr},
                  c.hStream, attributesOf(c));
  });
}

}  // extern "C"
}  // namespace lockstep::driver
