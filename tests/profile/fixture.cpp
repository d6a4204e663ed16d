#include "profile/fixture.h"

#include "amdgpu/assembler.h"
#include "isa/ptx/module.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/profile/collect.h"
#include "tools/profile/profiler.h"

namespace lockstep::profile {
namespace {

constexpr const char* kPtx = R"(.version 7.8
.target sm_80
.address_size 64
.file 1 "k.cu"
{}
.visible .entry k(.param .u64 a, .param .u64 b, .param .u64 unused) {{
  .reg .b64 %a, %b, %d<10>;
  .reg .b32 %t, %c, %r<10>;
  .reg .b16 %h<10>;
  .reg .pred %p<4>;
  .shared .align 128 .b8 shared[16384];
  .local .align 16 .b8 local[256];
  ld.param.u64 %a, [a];
  ld.param.u64 %b, [b];
  mov.u32 %t, %tid.x;
  mov.u32 %c, %ctaid.x;
  {}
  ret;
}})";

ProfiledKernel run(const ir::ModuleContents& module, const Setting& setting) {
  std::vector<std::string> records;
  const auto profiler = makeProfiler([&](const std::string& line) { records.push_back(line); });
  harness::Gpu gpu(harness::Engine::Interpreter);
  gpu.observe([&](const ir::Program& program) {
    return profiler->observeKernel({.name = "k",
                                    .info = module.kernels()[0],
                                    .program = program,
                                    .target = requireTarget(setting.target)});
  });
  const auto first = gpu.allocate<uint32_t>(setting.bufferBytes / 4);
  const auto second = gpu.allocate<uint32_t>(setting.bufferBytes / 4);
  std::ranges::copy(setting.words, first.begin());
  gpu.run(module, "k", {.grid = setting.grid, .block = setting.block}, {first, second, second});
  return collect(records).profile.kernels.at(0);
}

}  // namespace

ProfiledKernel profilePtx(std::string_view body, const Setting& setting) {
  const std::string text = replaceAll(fmt::format(kPtx, setting.before, body), " | ", "\n");
  return run(*ptx::readModule(text, "k.ptx"), setting);
}

ProfiledKernel profileRdna3(std::string_view body, const Setting& setting) {
  const std::string whole =
      fmt::format("s_load_b128 s[4:7], s[0:1], 0 | s_waitcnt lgkmcnt(0) | {} | s_endpgm", body);
  Setting onRdna3 = setting;
  if (setting.target == Setting().target) onRdna3.target = "gfx1100";
  return run(*amdgpu::moduleOf({.body = whole, .lanes = setting.lanes}), onRdna3);
}

const ProfiledInstruction& at(const ProfiledKernel& kernel, std::string_view part) {
  for (const ProfiledInstruction& instruction : kernel.instructions) {
    if (contains(instruction.text, part)) return instruction;
  }
  fail("no instruction holds '{}'", part);
}

}  // namespace lockstep::profile
