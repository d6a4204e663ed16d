#include "lockstep/device.h"

#include <algorithm>

#include "api/context.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

using api::CurrentContext;

runtime::DeviceChoice toRuntime(DeviceChoice choice) {
  if (choice == DeviceChoice::Auto) return runtime::deviceChoiceFromEnvironment();
  return choice == DeviceChoice::Gpu ? runtime::DeviceChoice::Gpu : runtime::DeviceChoice::Virtual;
}

void requireRoom(const Buffer& buffer, size_t bytes) {
  if (bytes > buffer.size()) fail("cannot copy {} bytes with a buffer of {}", bytes, buffer.size());
}

}  // namespace

Device::Context::Context(runtime::DriverLibrary opened) : library(std::move(opened)) {
  library.check(library.functions.cuDevicePrimaryCtxRetain(&handle, 0), "opening the device");
}

Device::Context::~Context() { library.functions.cuDevicePrimaryCtxRelease(0); }

Device::Device(DeviceChoice choice, const std::string& image) {
  const std::vector<const void*> images(image.empty() ? 0 : 1, image.c_str());
  context_ = std::make_shared<Context>(runtime::openDriver(toRuntime(choice), images));
}

bool Device::isVirtual() const { return context_->library.isVirtual; }

Buffer Device::allocate(size_t bytes) const {
  const CurrentContext driver(*context_);
  const auto state = std::make_shared<Buffer::State>();
  state->context = context_;
  state->size = bytes;
  // The driver refuses to allocate nothing, so an empty buffer is a null pointer.
  if (bytes != 0) {
    driver.check(driver->cuMemAlloc(&state->address, bytes),
                 fmt::format("allocating {} bytes", bytes));
    driver.check(driver->cuMemsetD8(state->address, 0, bytes), "clearing a buffer");
  }
  Buffer buffer;
  buffer.state_ = state;
  return buffer;
}

Module Device::load(const std::string& image) const {
  const CurrentContext driver(*context_);
  const auto state = std::make_shared<Module::State>();
  state->context = context_;
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  const CUresult result = driver->cuModuleLoadDataEx(&state->handle, image.c_str(), options.size(),
                                                     options.data(), values.data());
  if (result != CUDA_SUCCESS && log.front() != '\0')
    fail("cannot load the module: {}", trim(log.data()));
  driver.check(result, "loading the module");
  Module module;
  module.state_ = state;
  return module;
}

Module Device::loadFile(const std::filesystem::path& path) const {
  const CurrentContext driver(*context_);
  const auto state = std::make_shared<Module::State>();
  state->context = context_;
  driver.check(driver->cuModuleLoad(&state->handle, path.c_str()),
               fmt::format("loading '{}'", path.string()));
  Module module;
  module.state_ = state;
  return module;
}

Buffer::State::~State() {
  if (address != 0) CurrentContext(*context)->cuMemFree(address);
}

uint64_t Buffer::address() const { return state_->address; }

size_t Buffer::size() const { return state_->size; }

void Buffer::write(std::span<const std::byte> bytes) const {
  requireRoom(*this, bytes.size());
  if (bytes.empty()) return;
  const CurrentContext driver(*state_->context);
  driver.check(driver->cuMemcpyHtoD(address(), bytes.data(), bytes.size()),
               "copying to the device");
}

void Buffer::read(std::span<std::byte> bytes) const {
  requireRoom(*this, bytes.size());
  if (bytes.empty()) return;
  const CurrentContext driver(*state_->context);
  driver.check(driver->cuMemcpyDtoH(bytes.data(), address(), bytes.size()),
               "copying from the device");
}

}  // namespace lockstep
