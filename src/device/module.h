// A module that is loaded on the device, and its kernels.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/device.h"
#include "ir/module.h"

namespace lockstep::device {

class KernelCode;
class Module;

/// Any thread may use it.
class Function {
 public:
  Function(Module& module, size_t index);

  Module& module() const { return module_; }
  size_t index() const { return index_; }
  const ir::KernelInfo& info() const;

  /// Its name as the source spells it.
  std::string displayName() const;

  /// Lifts it on first use. Fails if it needs an unsupported instruction.
  KernelCode& code();

  /// The most dynamic shared memory that a launch may ask for.
  uint32_t dynamicSharedLimit() const { return dynamicSharedLimit_; }

  /// False if a block cannot have so much.
  bool setDynamicSharedLimit(uint32_t bytes);

  /// How many such blocks fit on one processor of the device's target.
  uint32_t blocksPerProcessor(uint32_t threads, uint64_t dynamicSharedBytes) const;

  /// The preferred share of shared memory, in percent. It is only ever read back.
  std::atomic<int> carveout = -1;

 private:
  Module& module_;
  size_t index_;
  std::atomic<uint32_t> dynamicSharedLimit_;
  std::mutex mutex_;
  std::shared_ptr<KernelCode> code_;
};

class Module {
 public:
  /// Places the module's variables in device memory, where they stay while it exists.
  Module(Device& device, std::unique_ptr<ir::Module> contents, std::string name = {},
         std::string_view image = {});

  /// Its file, if it was loaded from one.
  const std::string& name() const { return name_; }
  /// Its PTX or code object, which is kept only for an observer.
  const std::string& image() const { return image_; }
  Device& device() const { return device_; }
  const ir::Module& contents() const { return *contents_; }
  std::span<const uint64_t> segmentAddresses() const { return segmentAddresses_; }
  std::deque<Function>& functions() { return functions_; }

  /// Null if there is none.
  Function* findFunction(std::string_view name);
  std::optional<engine::Range> findVariable(std::string_view name) const;

 private:
  void placeSegments();
  void initialiseSegments();

  Device& device_;
  std::unique_ptr<ir::Module> contents_;
  std::string name_;
  std::string image_;
  std::vector<OwnedMemory> segments_;
  std::vector<uint64_t> segmentAddresses_;
  std::deque<Function> functions_;
};

/// A function that keeps its module loaded.
using FunctionPointer = std::shared_ptr<Function>;

/// `name` as the source spells it, if it is a mangled C++ name.
std::string demangle(const std::string& name);

}  // namespace lockstep::device
