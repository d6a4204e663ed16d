// What the hooks need to let a framework allocate on the virtual GPU, and compute on its memory.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "interfaces/python/bindings.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;
using driver::StreamState;

CUstream streamAt(uint64_t handle) { return reinterpret_cast<CUstream>(handle); }

// The functions of a pluggable allocator, as PyTorch declares them.

void* allocate(size_t bytes, int /*device*/, CUstream stream) {
  return bytes != 0 ? reinterpret_cast<void*>(embedding().allocateTensor(bytes, stream)) : nullptr;
}

void release(void* address, size_t /*bytes*/, int /*device*/, CUstream /*stream*/) {
  if (address != nullptr) embedding().freeTensor(reinterpret_cast<uint64_t>(address));
}

void recordStream(void* address, CUstream /*stream*/) {
  embedding().shareTensor(reinterpret_cast<uint64_t>(address));
}

void emptyCache() { embedding().releaseSpareTensors(); }

template <class Function>
uint64_t addressOf(Function* function) {
  return reinterpret_cast<uint64_t>(function);
}

std::map<std::string, std::map<std::string, uint64_t>> tensorUsage() {
  const auto fields = [](const driver::Usage& usage) {
    return std::map<std::string, uint64_t>{{"current", usage.current},
                                           {"peak", usage.peak},
                                           {"allocated", usage.allocated},
                                           {"freed", usage.freed}};
  };
  const driver::TensorUsage usage = embedding().tensorUsage();
  return {{"count", fields(usage.count)},
          {"bytes", fields(usage.bytes)},
          {"rounded_bytes", fields(usage.roundedBytes)}};
}

StreamState awaitStream(uint64_t stream) {
  const StreamState state = embedding().stateOf(streamAt(stream), /*waits=*/false);
  if (state != StreamState::Busy) return state;
  const nb::gil_scoped_release unlocked;
  return embedding().stateOf(streamAt(stream), /*waits=*/true);
}

/// `work` is only borrowed, since the device lets go of it where it cannot wait for Python's lock.
void enqueue(uint64_t stream, nb::handle work) {
  const nb::gil_scoped_release unlocked;
  embedding().enqueue(streamAt(stream), [work]() -> std::string {
    const nb::gil_scoped_acquire locked;
    try {
      work();
      return {};
    } catch (const nb::python_error& error) {
      return nb::str(error.value()).c_str();
    }
  });
}

void enqueueSleep(uint64_t stream, uint64_t nanoseconds) {
  embedding().enqueue(streamAt(stream), [=] {
    std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
    return std::string();
  });
}

std::span<uint8_t> flagsIn(const nb::bytearray& flags) {
  return {reinterpret_cast<uint8_t*>(PyByteArray_AsString(flags.ptr())), flags.size()};
}

}  // namespace

void bindFrameworks(nb::module_& module) {
  module.def("allocator_functions", [] {
    return std::tuple(addressOf(allocate), addressOf(release), addressOf(recordStream),
                      addressOf(emptyCache));
  });
  module.def("tensor_usage", tensorUsage);
  module.def(
      "reset_tensor_usage",
      [](bool peaks, bool totals) { embedding().resetTensorUsage(peaks, totals); },
      "peaks"_a = false, "totals"_a = false);

  nb::enum_<StreamState>(module, "StreamState")
      .value("IDLE", StreamState::Idle)
      .value("CAPTURING", StreamState::Capturing)
      .value("FAILED", StreamState::Failed);
  module.def("await_stream", awaitStream, "stream"_a);
  module.def("enqueue", enqueue, "stream"_a, "work"_a);
  module.def("enqueue_sleep", enqueueSleep, "stream"_a, "nanoseconds"_a,
             nb::call_guard<nb::gil_scoped_release>());
  module.def(
      "storage_of", [](uint64_t address) { return embedding().storageOf(address); }, "address"_a);

  module.def(
      "written", [](uint64_t address, uint64_t size) { embedding().written(address, size); },
      "address"_a, "size"_a);
  module.def(
      "find_undefined",
      [](uint64_t address, uint64_t size) -> std::optional<nb::bytearray> {
        if (!embedding().findUndefined(address, size, {})) return std::nullopt;
        nb::bytearray flags;
        flags.resize(size);
        std::ranges::fill(flagsIn(flags), 0);
        embedding().findUndefined(address, size, flagsIn(flags));
        return flags;
      },
      "address"_a, "size"_a);
  module.def(
      "set_undefined",
      [](uint64_t address, const nb::bytearray& flags) {
        embedding().setUndefined(address, flagsIn(flags));
      },
      "address"_a, "flags"_a);
  module.def(
      "used_undefined",
      [](uint64_t address, const std::string& user) { embedding().usedUndefined(address, user); },
      "address"_a, "user"_a);
}

}  // namespace lockstep::python
