// The virtual GPU, through our libcuda.
#pragma once

#include <memory>
#include <vector>

#include "interfaces/libraries/common/virtual_gpu.h"

namespace lockstep::vulkan {

using libraries::check;

/// While it lives, device 0's context is the thread's. The program may use CUDA too.
class Gpu {
 public:
  Gpu();
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const runtime::DriverFunctions* operator->() const { return &functions_; }

 private:
  const runtime::DriverFunctions& functions_;
};

/// All the work that some streams had been given at one time. An empty one has been reached.
class Mark {
 public:
  void add(CUstream stream);
  void add(const Mark& other);

  void holdBack(CUstream stream) const;
  // To `check`, a yes from the first is a wait too.
  bool isReached() const;
  void wait() const;

 private:
  std::vector<std::shared_ptr<CUevent_st>> events_;
};

using Stream = std::shared_ptr<CUstream_st>;
Stream makeStream();

/// Writes to device memory, in the stream's order. `name` is a literal.
void upload(CUstream stream, const char* name, uint64_t address, std::vector<std::byte> bytes);

}  // namespace lockstep::vulkan
