// A module that is loaded on the device, and its kernels.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "virtual_gpu/device/code/variables.h"
#include "virtual_gpu/device/device.h"

namespace lockstep::device {

class KernelCode;
class LoadedModule;

/// Any thread may use it.
class Function {
 public:
  Function(LoadedModule& module, size_t index, uint32_t redZoneBytes);

  LoadedModule& module() const { return module_; }
  size_t index() const { return index_; }
  const ir::KernelInfo& info() const;

  /// Its name as the source spells it.
  std::string displayName() const;

  /// For the device's present observer. Lifts it on first use, and fails if it needs an
  /// unsupported instruction.
  std::shared_ptr<KernelCode> code();
  /// The same for no observer.
  std::shared_ptr<KernelCode> plainCode();

  /// What a debugger runs in its place, if it was built for one.
  Function* twin = nullptr;

  /// What counts against the limits, which the red zones of a build for `check` do not.
  uint32_t staticSharedBytes() const { return staticSharedBytes_; }
  /// The most dynamic shared memory that a launch may ask for.
  uint32_t dynamicSharedLimit(unsigned gpu = 0) const { return dynamicSharedLimits_[gpu]; }

  /// False if a block cannot have so much.
  bool setDynamicSharedLimit(uint32_t bytes, unsigned gpu = 0);

  /// Of each thread. For PTX that may need many, the first call asks ptxas, if it is installed.
  uint32_t registers() const;

  /// Within its launch bounds, and a processor's registers.
  uint32_t largestBlock() const;

  /// Why a processor cannot hold a block of so many threads; empty if it can.
  std::string whyTooLarge(uint32_t threads) const;

  /// How many such blocks fit on one processor of the device's target.
  uint32_t blocksPerProcessor(uint32_t threads, uint64_t dynamicSharedBytes, unsigned gpu) const;

  /// By its code, or else by `askedCluster`.
  std::optional<Dim3> requiredCluster() const;
  /// In blocks.
  uint32_t largestCluster() const;

  std::array<std::atomic<uint32_t>, 3> askedCluster{};
  std::atomic<bool> allowsLargeClusters = false;

  /// The preferred share of shared memory, in percent. It is only ever read back.
  std::atomic<int> carveout = -1;

 private:
  std::shared_ptr<KernelCode> lift(bool isObserved);
  uint32_t blocksWith(uint32_t registers, uint32_t threads, uint64_t sharedBytes) const;

  LoadedModule& module_;
  size_t index_;
  uint32_t staticSharedBytes_;
  std::array<std::atomic<uint32_t>, kMostGpus> dynamicSharedLimits_;
  mutable std::atomic<uint32_t> registers_ = 0;
  std::mutex mutex_;
  std::shared_ptr<KernelCode> plainCode_;
  std::shared_ptr<KernelCode> observedCode_;
};

class LoadedModule {
 public:
  /// Fails if the device cannot run it.
  LoadedModule(Device& device, std::unique_ptr<ir::ModuleContents> contents, std::string name = {},
               std::string_view image = {});

  /// Its file, if it was loaded from one.
  const std::string& name() const { return name_; }
  /// Its PTX or code object, for an observer.
  const std::string& image() const { return image_; }
  Device& device() const { return device_; }
  const ir::ModuleContents& contents() const { return *contents_; }
  /// The GPU whose limits its kernels meet: the device, unless that is the other vendor's.
  const Target& hardware() const;
  std::shared_ptr<const Variables> variablesIn(const Context& context) {
    return variables_.in(context);
  }
  void forget(const Context& context, bool wasTheLast) { variables_.forget(context, wasTheLast); }
  /// Empty unless it has twins.
  std::string_view debugInfo() const;
  std::deque<Function>& functions() { return functions_; }

  /// Null if there is none.
  Function* findFunction(std::string_view name);
  std::optional<engine::Range> findVariable(std::string_view name, const Context& context);

 private:
  Device& device_;
  std::unique_ptr<ir::ModuleContents> contents_;
  std::string name_;
  std::string image_;
  VariableSets variables_;
  std::deque<Function> functions_;
  std::deque<Function> twins_;
};

/// A function that keeps its module loaded.
using FunctionPointer = std::shared_ptr<Function>;

}  // namespace lockstep::device
