#include "interfaces/driver/tools.h"

#include <unistd.h>

#include "interfaces/driver/driver.h"
#include "tools/factory/factory.h"

namespace lockstep::driver {
namespace {

/// The driver, which owns the tool, is never destroyed.
engine::DeviceObserver* theTool = nullptr;
pid_t toolsProcess = 0;

/// Runs after the destructors of the program's static objects, which may still free memory.
[[gnu::destructor]] void endProcess() {
  if (engine::DeviceObserver* tool = currentTool()) tool->processEnds();
}

}  // namespace

void replaceTool(std::string_view name, const std::filesystem::path& records) {
  device::Device& device = theDevice();
  device::Settings settings = device.settings();
  settings.tool = name;
  settings.records = records;
  // Only one at a time can handle the host's faults.
  tellToolAtExit(nullptr);
  device.replaceObserver(nullptr);
  device.replaceObserver(tools::makeTool(settings, /*watchesHost=*/true));
  tellToolAtExit(device.observer());
}

engine::DeviceObserver* currentTool() {
  return theTool != nullptr && ::getpid() == toolsProcess ? theTool : nullptr;
}

void tellToolAtExit(engine::DeviceObserver* tool) {
  theTool = tool;
  toolsProcess = ::getpid();
}

}  // namespace lockstep::driver
