#include "lockstep/device.h"

#include "interfaces/api/backend.h"
#include "interfaces/api/with_settings.h"
#include "support/error.h"

namespace lockstep {
namespace {

/// The environment's, but for what the options choose.
device::Settings settingsOf(const DeviceOptions& options) {
  const bool needsVirtual =
      options.tool != Tool::None || options.engine || options.timeout || options.onOutput;
  if (options.choice == DeviceChoice::Gpu && needsVirtual) {
    fail("a tool, an engine, a timeout and onOutput need the virtual GPU");
  }
  if (options.choice == DeviceChoice::Process && needsVirtual) {
    fail("a tool, an engine, a timeout and onOutput need a virtual GPU of the device's own");
  }
  if (options.tool != Tool::None && options.engine.value_or(Engine::Auto) >= Engine::Jit) {
    fail("a tool watches the interpreter; leave out the engine");
  }
  using device::EngineChoice;
  constexpr std::array kEngines{EngineChoice::Auto, EngineChoice::Interpreter, EngineChoice::Jit,
                                EngineChoice::JitOnly};
  device::Settings settings = device::Settings::fromEnvironment();
  if (options.engine) settings.engine = kEngines.at(static_cast<size_t>(*options.engine));
  if (options.choice == DeviceChoice::Gpu) settings.choice = device::DeviceChoice::Gpu;
  if (options.choice == DeviceChoice::Virtual || needsVirtual)
    settings.choice = device::DeviceChoice::Virtual;
  return settings;
}

std::unique_ptr<api::Backend> openBackend(const device::Settings& settings,
                                          const DeviceOptions& options, const std::string& image) {
  const device::DeviceChoice choice = settings.choice;
  if (options.choice == DeviceChoice::Process) {
    runtime::DriverLibrary library = runtime::openDriver(choice);
    library.check(library.functions.cuInit(0), "starting the device");
    return api::makeDriverBackend(std::move(library));
  }
  if (choice != device::DeviceChoice::Virtual) {
    try {
      const std::vector<const void*> images(image.empty() ? 0 : 1, image.c_str());
      return api::makeDriverBackend(runtime::openDriver(device::DeviceChoice::Gpu, images));
    } catch (const Error&) {
      if (choice == device::DeviceChoice::Gpu) throw;
    }
  }
  return api::makeVirtualBackend(settings, options);
}

void requireRoom(const Buffer& buffer, size_t bytes) {
  if (bytes > buffer.size()) fail("cannot copy {} bytes with a buffer of {}", bytes, buffer.size());
}

}  // namespace

Device::Device(const DeviceOptions& options, const std::string& image)
    : backend_(openBackend(settingsOf(options), options, image)) {}

Device api::openDevice(const device::Settings& settings, const std::string& image) {
  return Backend::deviceOn(openBackend(settings, {}, image));
}

bool Device::isVirtual() const { return backend_->isVirtual(); }

void Device::synchronize() const { backend_->synchronize(); }

Buffer Device::allocate(size_t bytes) const {
  // A driver refuses to allocate nothing, so an empty buffer is a null pointer.
  const uint64_t address = bytes != 0 ? backend_->allocateZeroed(bytes) : 0;
  return Buffer(std::make_shared<Buffer::State>(backend_, address, bytes));
}

Module Device::load(const std::string& image, const std::string& name) const {
  return Module(std::make_shared<Module::State>(backend_, backend_->load(image, name)));
}

CheckReport Device::check() const { return backend_->records.check(); }

Profile Device::profile() const { return backend_->records.profile(); }

Buffer::State::~State() {
  if (address != 0) backend->release(address);
}

uint64_t Buffer::address() const { return state_->address; }

size_t Buffer::size() const { return state_->size; }

void Buffer::write(std::span<const std::byte> bytes) const {
  requireRoom(*this, bytes.size());
  if (!bytes.empty()) state_->backend->write(address(), bytes);
}

void Buffer::read(std::span<std::byte> bytes) const {
  requireRoom(*this, bytes.size());
  if (!bytes.empty()) state_->backend->read(address(), bytes);
}

}  // namespace lockstep
