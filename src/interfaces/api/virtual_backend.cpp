// A virtual GPU that one Device has to itself, with its own tool, its own faults and no printing.
#include <algorithm>

#include "interfaces/api/backend.h"
#include "isa/images/image.h"
#include "support/error.h"
#include "virtual_gpu/device/launch/launch.h"
#include "virtual_gpu/device/limits.h"
#include "virtual_gpu/device/memory/transfer.h"

namespace lockstep::api {
namespace {

/// Keeps a failure for the exception, and gives other words to the caller's functions.
class QuietConsole final : public device::Console {
 public:
  explicit QuietConsole(DeviceOptions options) : options_(std::move(options)) {}

  void print(std::string_view text) override {
    const std::scoped_lock lock(mutex_);
    options_.onOutput ? options_.onOutput(text) : Console::print(text);
  }

  void warn(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    options_.onWarning ? options_.onWarning(message) : Console::warn(message);
  }

  void reportFailure(std::string_view message, std::string_view failedAssertions) override {
    const std::scoped_lock lock(mutex_);
    if (!failure_.empty()) return;
    failure_ = message;
    if (failedAssertions.empty()) return;
    failure_ += '\n';
    failure_ += failedAssertions.substr(0, failedAssertions.size() - 1);
  }

  std::string failure() {
    const std::scoped_lock lock(mutex_);
    return failure_.empty() ? "the device was stopped" : failure_;
  }

 private:
  DeviceOptions options_;
  std::mutex mutex_;
  std::string failure_;
};

class VirtualBackend final : public Backend {
 public:
  VirtualBackend(const device::Settings& settings, const DeviceOptions& options)
      : Backend(options.tool),
        timeout_(options.timeout),
        console_(std::make_shared<QuietConsole>(options)),
        device_(settings, records.makeObserver(settings)),
        context_(device_, console_) {}

  bool isVirtual() const override { return true; }

  uint64_t allocateZeroed(size_t bytes) override;
  void release(uint64_t address) noexcept override { device_.memory().release(address); }

  void write(uint64_t address, std::span<const std::byte> bytes) override {
    copy(address, device::addressOf(bytes.data()), bytes.size());
  }
  void read(uint64_t address, std::span<std::byte> bytes) override {
    copy(device::addressOf(bytes.data()), address, bytes.size());
  }

  std::unique_ptr<BackendModule> load(const std::string& image, const std::string& name) override;

  void launch(device::LaunchRequest request);

 private:
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  void requireHealthy();

  std::optional<std::chrono::milliseconds> timeout_;
  std::shared_ptr<QuietConsole> console_;
  device::Device device_;
  device::Context context_;
  /// Launches take turns here, so that waiting for another does not count against the timeout.
  std::mutex launchMutex_;
};

class VirtualModule final : public BackendModule {
 public:
  VirtualModule(VirtualBackend& backend, std::shared_ptr<device::LoadedModule> module)
      : backend_(backend), module_(std::move(module)) {}

  std::vector<std::string> kernelSymbols() override {
    std::vector<std::string> symbols(module_->functions().size());
    std::ranges::transform(module_->functions(), symbols.begin(),
                           [](const device::Function& each) { return each.info().name; });
    return symbols;
  }

  KernelSignature signatureOf(size_t kernel) override {
    const ir::KernelInfo& info = module_->functions()[kernel].info();
    KernelSignature signature{
        {}, std::min(info.maxThreadsPerBlock, device::kMaxThreadsPerBlock), info.staticSharedBytes};
    for (const ir::Parameter& parameter : info.parameters) {
      signature.parameterSizes.push_back(parameter.size);
    }
    return signature;
  }

  bool reserveSharedMemory(size_t kernel, uint32_t bytes) override {
    const std::scoped_lock lock(sharedMemoryMutex_);
    device::Function& function = module_->functions()[kernel];
    return bytes <= function.dynamicSharedLimit() || function.setDynamicSharedLimit(bytes);
  }

  void launch(size_t kernel, const LaunchShape& shape,
              std::span<const Argument> arguments) override;

 private:
  VirtualBackend& backend_;
  std::shared_ptr<device::LoadedModule> module_;
  std::mutex sharedMemoryMutex_;
};

void VirtualModule::launch(size_t kernel, const LaunchShape& shape,
                           std::span<const Argument> arguments) {
  device::Function& function = module_->functions()[kernel];
  const auto& [grid, block, sharedBytes] = shape;
  device::LaunchRequest request{.function = {module_, &function},
                                .grid = {grid[0], grid[1], grid[2]},
                                .block = {block[0], block[1], block[2]},
                                .dynamicSharedBytes = sharedBytes};
  checkLaunch(request);
  std::vector<const void*> values(arguments.size());
  std::ranges::transform(arguments, values.begin(),
                         [](const Argument& each) { return each.bytes().data(); });
  request.parameters = device::packParameters(function.info(), values);
  backend_.launch(std::move(request));
}

uint64_t VirtualBackend::allocateZeroed(size_t bytes) {
  requireHealthy();
  try {
    const uint64_t address = device_.memory().allocate({.size = bytes});
    if (engine::DeviceObserver* observer = device_.observer()) observer->written(address, bytes, 0);
    return address;
  } catch (const std::bad_alloc&) {
    fail("cannot allocate {} bytes: the device has {} left", bytes,
         device_.memory().availableBytes());
  }
}

std::unique_ptr<BackendModule> VirtualBackend::load(const std::string& image,
                                                    const std::string& name) {
  requireHealthy();
  const isa::Code code = isa::extractCode(image, device_.boundTarget());
  if (code.empty()) fail("{} holds neither PTX nor AMD's code", name);
  try {
    return std::make_unique<VirtualModule>(
        *this, std::make_shared<device::LoadedModule>(
                   device_, code.set->read(code, name), name,
                   code.files.size() == 1 ? std::string_view(code.files.front()) : ""));
  } catch (const std::bad_alloc&) {
    fail("cannot load {}: there is not enough memory for its code and variables", name);
  }
}

void VirtualBackend::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  const device::Copy copy{.to = {to}, .from = {from}, .extent = {bytes}};
  context_.wait(*context_.enqueue(*context_.defaultStream(), device::makeCopy(context_, copy)));
  requireHealthy();
}

void VirtualBackend::launch(device::LaunchRequest request) {
  const std::string name = request.function->displayName();
  std::unique_ptr<device::Command> command = device::makeLaunch(context_, std::move(request));
  const std::scoped_lock lock(launchMutex_);
  requireHealthy();
  const device::JobPointer job = context_.enqueue(*context_.defaultStream(), std::move(command));
  if (timeout_ && !device_.scheduler().waitUntil(*job, device::Clock::now() + *timeout_)) {
    context_.fail(device::Failure::Stopped);
  }
  context_.wait(*job);
  if (context_.failure() == device::Failure::Stopped) throw KernelFault(console_->failure());
  if (context_.failure() != device::Failure::None) {
    throw KernelFault(fmt::format("kernel '{}' failed: {}", name, console_->failure()));
  }
}

void VirtualBackend::requireHealthy() {
  if (context_.failure() == device::Failure::None) return;
  fail("this device cannot be used after a failed launch; make a new one. The failure was: {}",
       console_->failure());
}

}  // namespace

std::unique_ptr<Backend> makeVirtualBackend(device::Settings settings,
                                            const DeviceOptions& options) {
  settings.oneOfSeveral = true;
  return std::make_unique<VirtualBackend>(settings, options);
}

}  // namespace lockstep::api
