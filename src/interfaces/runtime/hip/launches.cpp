// HIP's own launches, and the attributes that they share with streams and nodes.
#include <hip/hip_runtime_api.h>

#include <cstring>
#include <vector>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
namespace {

template <class To, class From>
To converted(cudaLaunchAttributeID attribute, const From& from) {
  auto to = std::bit_cast<To>(from);
  if (attribute != cudaLaunchAttributeAccessPolicyWindow) return to;
  const auto& window = from.accessPolicyWindow;
  to.accessPolicyWindow.num_bytes = window.num_bytes;
  to.accessPolicyWindow.hitRatio = window.hitRatio;
  to.accessPolicyWindow.hitProp = window.hitProp;
  to.accessPolicyWindow.missProp = window.missProp;
  return to;
}

hipError_t get(auto function, auto owner, hipLaunchAttributeID attribute,
               hipLaunchAttributeValue* value) {
  return guarded([&] {
    cudaLaunchAttributeValue own{};
    const cudaError_t error = function(owner, attribute, &own);
    deref(value) = converted<hipLaunchAttributeValue>(attribute, own);
    return error;
  });
}

hipError_t set(auto function, auto owner, hipLaunchAttributeID attribute,
               const hipLaunchAttributeValue* value) {
  return guarded([&] {
    const auto own = converted<cudaLaunchAttributeValue>(attribute, deref(value));
    return function(owner, attribute, &own);
  });
}

}  // namespace

extern "C" {

hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                 hipLaunchAttributeValue* value) {
  return get(cudaStreamGetAttribute, stream, attribute, value);
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                 const hipLaunchAttributeValue* value) {
  return set(cudaStreamSetAttribute, stream, attribute, value);
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          hipLaunchAttributeValue* value) {
  return get(cudaGraphKernelNodeGetAttribute, node, attribute, value);
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          const hipLaunchAttributeValue* value) {
  return set(cudaGraphKernelNodeSetAttribute, node, attribute, value);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* kernel,
                              void** arguments) {
  return guarded([&] {
    require(deref(config).attrs != nullptr || config->numAttrs == 0);
    std::vector<cudaLaunchAttribute> attributes;
    for (const hipLaunchAttribute& each : std::span(config->attrs, config->numAttrs))
      attributes.push_back({each.id, {}, converted<cudaLaunchAttributeValue>(each.id, each.val)});
    const cudaLaunchConfig_t own{config->gridDim, config->blockDim,  config->dynamicSmemBytes,
                                 config->stream,  attributes.data(), config->numAttrs};
    return cudaLaunchKernelExC(&own, kernel, arguments);
  });
}

hipError_t hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      unsigned sharedBytes, hipStream_t stream) {
  return cudaLaunchCooperativeKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

// The flags only permit launches to overlap.
hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                              size_t sharedBytes, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int /*flags*/) {
  hipError_t error = start != nullptr ? cudaEventRecord(start, stream) : hipSuccess;
  if (error == hipSuccess)
    error = cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
  return error != hipSuccess || stop == nullptr ? error : cudaEventRecord(stop, stream);
}

// AMD's own flags only weaken fences.
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(
      event,
      flags & ~(hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem));
}

}  // extern "C"
}  // namespace lockstep::runtime
