#include "isa/amdgpu/code_module.h"
#include "isa/amdgpu/inspect/kernels.h"
#include "support/installation.h"

using namespace lockstep;

LOCKSTEP_PLUGIN_ENTRY void lockstepAmdgpuRead(std::string_view image, std::string_view name,
                                              std::unique_ptr<ir::ModuleContents>& contents) {
  contents = std::make_unique<amdgpu::CodeModule>(std::as_bytes(std::span(image)), name);
}

LOCKSTEP_PLUGIN_ENTRY void lockstepAmdgpuInspect(std::string_view image,
                                                 const InspectOptions& options,
                                                 const isa::KernelChoice& choose,
                                                 Inspection& result) {
  result = isa::inspectCodeObject(image, options, choose);
}
