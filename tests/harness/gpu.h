// Runs one kernel on one engine, without the device's streams, workers and APIs.
//
//   class Adding : public harness::OnEachEngine {};
//   LOCKSTEP_TEST_ON_EACH_ENGINE(Adding);
//
//   TEST_P(Adding, Wraps) {
//     const std::span<uint32_t> data = gpu.upload<uint32_t>({1, 2, 3});
//     gpu.run(*module, "kernel", {.block = {3}}, {data, 0xffffffffU});
//     EXPECT_THAT(data, testing::ElementsAre(0, 1, 2));
//   }
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/memory.h"
#include "ir/module.h"
#include "virtual_gpu/engine/observer.h"

namespace lockstep::harness {

enum class Engine : uint8_t {
  Interpreter,
  Jit,
  Switching,  ///< The JIT takes each block over from the interpreter as soon as it can.
};

constexpr std::array kEngines{Engine::Interpreter, Engine::Jit};

std::string nameOf(Engine engine);

/// The bytes of a kernel parameter: a value, or the address of a buffer.
struct Argument {
  template <class T>
  Argument(std::span<T> buffer) : Argument(reinterpret_cast<uint64_t>(buffer.data())) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& value)
      : bytes(reinterpret_cast<const std::byte*>(&value),
              reinterpret_cast<const std::byte*>(&value + 1)),
        alignment(alignof(T)) {}

  std::vector<std::byte> bytes;
  size_t alignment;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;  ///< Dynamic; for a bare program, all of it.
  uint32_t localBytes = 0;   ///< Per thread, on top of what a module's kernel asks for.
  Dim3 cluster = {};
};

struct ServiceCall {
  ir::Service service = ir::Service::Print;
  uint64_t block = 0;
  uint32_t thread = 0;
  std::vector<uint64_t> arguments;
  std::string text;  ///< The format to print, or the expression that failed.
};

struct Outcome {
  std::optional<engine::Fault> fault;
  std::string faultingInstruction;
  std::vector<ServiceCall> serviceCalls;
  ir::PrintedText printed;  ///< From a module's print buffer.
  unsigned blocksTakenOver = 0;
};

class Gpu {
 public:
  explicit Gpu(Engine engine) : engine_(engine) {}

  /// Zeroed global memory, aligned to 256 bytes, that lasts as long as this object.
  template <class T>
  std::span<T> allocate(size_t count) {
    return {reinterpret_cast<T*>(memory_.allocate(count * sizeof(T)).data()), count};
  }

  template <class T>
  std::span<T> upload(const std::vector<T>& values) {
    const std::span<T> buffer = allocate<T>(values.size());
    std::ranges::copy(values, buffer.begin());
    return buffer;
  }

  /// Verifies, orders and runs a program. Each argument lies at the next offset that suits its
  /// alignment. Blocks run in order on this thread; one that yields lets the next ones start.
  Outcome tryRun(ir::Program program, const LaunchShape& shape,
                 const std::vector<Argument>& arguments = {});

  /// The same for a module's kernel. The module is loaded at its first use and must stay alive
  /// while this object is used.
  Outcome tryRun(const ir::ModuleContents& module, std::string_view kernel,
                 const LaunchShape& shape, const std::vector<Argument>& arguments = {});

  /// As tryRun(), but a fault fails the test.
  Outcome run(ir::Program program, const LaunchShape& shape,
              const std::vector<Argument>& arguments = {});
  Outcome run(const ir::ModuleContents& module, std::string_view kernel, const LaunchShape& shape,
              const std::vector<Argument>& arguments = {});

  /// The memory of a module's variable.
  std::span<std::byte> symbol(const ir::ModuleContents& module, std::string_view name);

  using ObserverMaker = std::function<std::unique_ptr<engine::KernelObserver>(const ir::Program&)>;

  /// For the launches that follow, on the interpreter.
  void observe(ObserverMaker makeObserver) { makeObserver_ = std::move(makeObserver); }

  Memory& memory() { return memory_; }

  /// For Engine::Switching.
  uint32_t tripsPerInterruption = 3;

 private:
  const std::vector<uint64_t>& load(const ir::ModuleContents& module);
  Outcome execute(ir::Program program, engine::Launch launch);

  Engine engine_;
  Memory memory_;
  std::map<const ir::ModuleContents*, std::vector<uint64_t>> segmentAddresses_;
  std::span<std::byte> heap_;
  uint64_t launches_ = 0;
  ObserverMaker makeObserver_;
};

class OnEachEngine : public testing::TestWithParam<Engine> {
 public:
  Gpu gpu{GetParam()};
};

}  // namespace lockstep::harness

#define LOCKSTEP_TEST_ON_EACH_ENGINE(Fixture)                        \
  INSTANTIATE_TEST_SUITE_P(                                          \
      On, Fixture, testing::ValuesIn(::lockstep::harness::kEngines), \
      [](const auto& test) { return ::lockstep::harness::nameOf(test.param); })
