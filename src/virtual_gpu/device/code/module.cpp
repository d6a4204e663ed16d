#include "virtual_gpu/device/code/module.h"

#include <algorithm>
#include <map>

#include "support/check_notes.h"
#include "support/debug_info.h"
#include "support/error.h"
#include "support/kernel_names.h"
#include "target/residency.h"
#include "virtual_gpu/device/code/kernel_code.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::device {

Function::Function(LoadedModule& module, size_t index, uint32_t redZoneBytes)
    : module_(module),
      index_(index),
      staticSharedBytes_(info().staticSharedBytes -
                         std::min(redZoneBytes, info().staticSharedBytes)) {
  const uint32_t limit = module.device().target().defaultSharedBytes();
  std::ranges::fill(dynamicSharedLimits_, limit - std::min(limit, staticSharedBytes_));
}

const ir::KernelInfo& Function::info() const { return module_.contents().kernels()[index_]; }

std::string Function::displayName() const {
  return abbreviate(demangle(withoutTwinPrefix(info().name)));
}

std::shared_ptr<KernelCode> Function::code() {
  const std::scoped_lock lock(mutex_);
  const engine::DeviceObserver* tool = module_.device().observer();
  if (observedCode_ && observedCode_->tool() != tool) observedCode_.reset();
  return lift(tool != nullptr);
}

std::shared_ptr<KernelCode> Function::plainCode() {
  const std::scoped_lock lock(mutex_);
  return lift(false);
}

std::shared_ptr<KernelCode> Function::lift(bool isObserved) {
  std::shared_ptr<KernelCode>& code = isObserved ? observedCode_ : plainCode_;
  if (!code)
    code = std::make_shared<KernelCode>(
        *this, module_.contents().lift(index_, module_.hardware().number()), isObserved);
  return code;
}

bool Function::setDynamicSharedLimit(uint32_t bytes, unsigned gpu) {
  const uint64_t total = uint64_t{bytes} + staticSharedBytes_;
  if (total > module_.device().target().maxSharedBytesPerBlock) return false;
  dynamicSharedLimits_[gpu] = bytes;
  return true;
}

std::optional<Dim3> Function::requiredCluster() const {
  const Dim3 asked{askedCluster[0], askedCluster[1], askedCluster[2]};
  return info().requiredCluster || asked.volume() == 0 ? info().requiredCluster : asked;
}

uint32_t Function::largestCluster() const {
  const Target& target = module_.hardware();
  if (!target.hasClusters()) return 1;
  return std::min(info().maxBlocksPerCluster, allowsLargeClusters && target.major < 12
                                                  ? kMaxClusterBlocks
                                                  : kMaxPortableClusterBlocks);
}

uint32_t Function::blocksWith(uint32_t registers, uint32_t threads, uint64_t sharedBytes) const {
  return residencyOf(module_.hardware(), {.registers = registers,
                                          .sharedBytes = sharedBytes,
                                          .blockThreads = threads,
                                          .lanes = info().lanes,
                                          .wgpMode = info().wgpMode})
      .blocks;
}

uint32_t Function::registers() const {
  if (registers_ != 0) return registers_;
  // So few limit nothing, and are reported where the code does not say.
  constexpr uint32_t kNominal = 32;
  const Target& target = module_.hardware();
  std::optional<uint32_t> known;
  if (target.features.isMachineCode) {
    known = info().registers;
  } else if (blocksWith(info().mostRegisters, kMaxThreadsPerBlock, 0) == 0) {
    // ptxas 13 knows no older GPU.
    known =
        module_.contents().askForRegisters(index_, target.number() < 75 ? "sm_75" : target.name);
  }
  return registers_ = known.value_or(std::max(info().registers, kNominal));
}

uint32_t Function::largestBlock() const {
  uint32_t threads = std::min(info().maxThreadsPerBlock, kMaxThreadsPerBlock);
  while (threads > info().lanes && !whyTooLarge(threads).empty())
    threads = (threads - 1) / info().lanes * info().lanes;
  return threads;
}

std::string Function::whyTooLarge(uint32_t threads) const {
  const bool surelyFits =
      blocksWith(std::max(info().registers, info().mostRegisters), threads, 0) != 0;
  if (surelyFits || blocksWith(registers(), threads, 0) != 0) return {};
  return fmt::format(
      "kernel '{}' needs {} registers for each thread, which a processor does not have for a block "
      "of {}; use smaller blocks, __launch_bounds__ or --maxrregcount",
      displayName(), registers(), threads);
}

uint32_t Function::blocksPerProcessor(uint32_t threads, uint64_t dynamicSharedBytes,
                                      unsigned gpu) const {
  if (threads > std::min(info().maxThreadsPerBlock, kMaxThreadsPerBlock) ||
      dynamicSharedBytes > dynamicSharedLimit(gpu))
    return 0;
  return std::min(blocksWith(registers(), threads, staticSharedBytes_ + dynamicSharedBytes),
                  module_.hardware().maxBlocksPerProcessor);
}

LoadedModule::LoadedModule(Device& device, std::unique_ptr<ir::ModuleContents> contents,
                           std::string name, std::string_view image)
    : device_(device),
      contents_(std::move(contents)),
      name_(std::move(name)),
      image_(image),
      variables_(device, contents_->segments()) {
  device.admit(contents_->target());
  if (std::ranges::count(contents_->symbols(), kWideWarpsSymbol, &ir::Symbol::name) != 0)
    device.offerWarpSize(64);
  std::map<std::string_view, uint32_t> redZones;
  for (const ir::Symbol& symbol : contents_->symbols()) {
    if (symbol.name.starts_with(kRedZonesSymbol))
      redZones[std::string_view(symbol.name).substr(kRedZonesSymbol.size())] = symbol.size;
  }
  for (size_t index = 0; index < contents_->kernels().size(); ++index) {
    const std::string& name = contents_->kernels()[index].name;
    (name.starts_with(kTwinPrefix) ? twins_ : functions_)
        .emplace_back(*this, index, redZones[name]);
  }
  for (Function& twin : twins_) {
    if (Function* function = findFunction(withoutTwinPrefix(twin.info().name)))
      function->twin = &twin;
  }
}

std::string_view LoadedModule::debugInfo() const {
  const auto symbols = contents_->symbols();
  const auto found = std::ranges::find(symbols, kDebugInfoSymbol, &ir::Symbol::name);
  if (found == symbols.end()) return {};
  const std::vector<std::byte>& bytes = contents_->segments()[found->segment].contents;
  const std::string_view segment(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return segment.substr(std::min(found->offset, segment.size()), found->size);
}

const Target& LoadedModule::hardware() const {
  const Target& presented = device_.target();
  const Target* own = findTarget(contents_->target());
  const Vendor vendor = own != nullptr ? own->vendor() : Vendor::Nvidia;
  return vendor == presented.vendor() ? presented : own != nullptr ? *own : defaultTarget();
}

Function* LoadedModule::findFunction(std::string_view name) {
  const auto found = std::ranges::find(
      functions_, name,
      [](const Function& each) -> const std::string& { return each.info().name; });
  return found != functions_.end() ? &*found : nullptr;
}

std::optional<engine::Range> LoadedModule::findVariable(std::string_view name,
                                                        const Context& context) {
  const auto symbols = contents_->symbols();
  const auto found = std::ranges::find(symbols, name, &ir::Symbol::name);
  if (found == symbols.end()) return std::nullopt;
  return engine::Range{variablesIn(context)->addresses.at(found->segment) + found->offset,
                       found->size};
}

}  // namespace lockstep::device
