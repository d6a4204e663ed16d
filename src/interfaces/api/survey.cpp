#include "interfaces/api/survey.h"

#include <algorithm>
#include <functional>

#include "compiler/rust/toolchain.h"
#include "compiler/tools.h"
#include "interfaces/api/default_target.h"
#include "interfaces/runtime/driver_library.h"
#include "lockstep/compile.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/process.h"

namespace lockstep::api {
namespace {

using State = SurveyItem::State;

/// `look` says what it found, or fails with the cure.
SurveyItem examine(std::string name, const std::function<std::string()>& look,
                   State otherwise = State::Missing) {
  try {
    std::string detail = look();
    return {std::move(name), State::Found, std::move(detail)};
  } catch (const Error& error) {
    return {std::move(name), otherwise, error.what()};
  }
}

std::string describeLlc() {
  const std::vector<compiler::Llc> llcs = compiler::requireLlcs(Cache());
  const auto usable = std::ranges::find(llcs, "", &compiler::Llc::defect);
  if (usable == llcs.end()) fail("{}", llcs.front().defect);
  return fmt::format("{} (LLVM {})", usable->path.string(), usable->version);
}

/// A real build finds what looking at files cannot, such as missing system headers.
std::string tryCompiling(const Source& source, Emit emit, const std::string& target) {
  compile({source}, emit, {.target = target});
  return "a test compiles for " + target;
}

std::string describeRust() {
  const compiler::Rustc rustc = compiler::requireRustc(Cache());
  const Source source{"doctor.rs", "#[lockstep::kernel]\nfn k(x: &mut f32) { *x = x.sin() }\n"};
  return fmt::format("{} ({}); {}", rustc.path.string(), rustc.release,
                     tryCompiling(source, Emit::Module, "sm_80"));
}

std::string describePtxas() {
  const std::optional<std::filesystem::path> ptxas = findProgram("ptxas");
  if (!ptxas) fail("inspect needs NVIDIA's ptxas on PATH to count the registers of PTX");
  return *ptxas;
}

std::string describeVirtualGpu() { return runtime::openDriver(device::DeviceChoice::Virtual).path; }

std::string describeRealGpu() {
  std::string whyNot;
  const std::optional<runtime::GpuDescription> gpu = runtime::findRealGpu(&whyNot);
  if (!gpu) fail("kernels will run on the virtual GPU ({})", whyNot);
  if (!gpu->amdTarget.empty()) return gpu->name + ", through ROCm";
  return fmt::format("{}, compute capability {}.{}, driver for CUDA {}.{}", gpu->name, gpu->major,
                     gpu->minor, gpu->driverVersion / 1000, gpu->driverVersion % 1000 / 10);
}

std::string describeCache() {
  const Cache cache;
  if (cache.folder().empty())
    fail("builds will be slower; set LOCKSTEP_CACHE to a folder that you can write");
  return cache.folder();
}

}  // namespace

std::vector<SurveyItem> surveyInstallation() {
  std::vector<SurveyItem> items;
  for (const compiler::LlvmTool& tool :
       {compiler::kClang, compiler::kLld, compiler::kAssembler, compiler::kBitcodeReader}) {
    items.push_back(examine(tool.name, [&] { return compiler::requireTool(tool).string(); }));
  }
  items.push_back(examine("llc", describeLlc));
  if (std::ranges::count(items, State::Missing, &SurveyItem::state) == 0) {
    const Source cuda{"doctor.cu",
                      "__global__ void k(float* x) { *x = sinf(*x); }\nint main() {}\n"};
    const Source mlir{"doctor.mlir", "llvm.func @k() attributes {gpu_kernel} { llvm.return }\n"};
    items.push_back(examine("CUDA", [&] { return tryCompiling(cuda, Emit::Executable, "sm_80"); }));
    items.push_back(examine("MLIR", [&] { return tryCompiling(mlir, Emit::Module, "gfx1100"); }));
  }
  const Source glsl{"doctor.comp", "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n"};
  items.push_back(
      examine("GLSL", [&] { return tryCompiling(glsl, Emit::Module, "sm_80"); }, State::Optional));
  items.push_back(examine("Rust", describeRust, State::Optional));

  items.push_back(examine("ptxas", describePtxas, State::Optional));
  items.push_back(examine("real GPU", describeRealGpu, State::Optional));
  items.push_back(examine("default target", [] { return std::string(detectTarget().name); }));
  // Last, because once it is loaded it answers to the name of NVIDIA's driver.
  items.push_back(examine("virtual GPU", describeVirtualGpu));
  items.push_back(examine("cache", describeCache, State::Optional));
  return items;
}

}  // namespace lockstep::api
