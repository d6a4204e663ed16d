#include "amdgpu/assembler.h"

#include <map>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"

namespace lockstep::amdgpu {
namespace {

constexpr const char* kTemplate = R"(
  .text
  .globl k
  .p2align 8
  .type k,@function
k:
{body}
  .size k, . - k
{after}
  .rodata
  .p2align 6
  .amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 4096
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_enable_private_segment 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 {wave32}
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 48
    .amdhsa_next_free_sgpr 48
    {directives}
  .end_amdhsa_kernel
  .amdgpu_metadata
---
amdhsa.version: [1, 2]
{metadata}
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - {{.offset: 0, .size: 8, .value_kind: global_buffer}}
      - {{.offset: 8, .size: 8, .value_kind: global_buffer}}
      - {{.offset: 16, .size: 8, .value_kind: global_buffer}}
{hidden}
    .kernarg_segment_size: 128
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 4096
    .private_segment_fixed_size: 64
    .max_flat_workgroup_size: 1024
    .wavefront_size: {lanes}
    .sgpr_count: 50
    .vgpr_count: 48
...
  .end_amdgpu_metadata
)";

void replace(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

void runTool(const Command& command, std::string_view input = {}) {
  const CapturedRun run = runCaptured(command, input);
  if (!run.status.succeeded()) fail("{}: {}", command[0], run.errors);
}

}  // namespace

std::string textOf(const KernelSource& kernel) {
  const bool narrow = kernel.lanes == 32;
  std::string text =
      fmt::format(kTemplate, fmt::arg("body", kernel.body), fmt::arg("after", kernel.after),
                  fmt::arg("wave32", narrow ? 1 : 0), fmt::arg("directives", kernel.directives),
                  fmt::arg("metadata", kernel.metadata), fmt::arg("hidden", kernel.hidden),
                  fmt::arg("lanes", kernel.lanes));
  replace(text, "VCC", narrow ? "vcc_lo" : "vcc");
  replace(text, "EXEC", narrow ? "exec_lo" : "exec");
  replace(text, "_MASK", narrow ? "_b32" : "_b64");
  replace(text, " | ", "\n");
  return text;
}

const std::string& assemble(const std::string& text, bool link) {
  static std::map<std::pair<std::string, bool>, std::string> files;
  std::string& file = files[{text, link}];
  if (!file.empty()) return file;
  const std::filesystem::path tools = LLVM_TOOLS;
  const TemporaryFolder folder;
  const std::string object = folder.path() / "k.o";
  const std::string linked = folder.path() / "k.hsaco";
  const bool wide = text.find(".wavefront_size: 64") != std::string::npos;
  runTool({tools / "llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj",
           wide ? "-mattr=+wavefrontsize64" : "-mattr=+wavefrontsize32", "-g", "-o", object},
          text);
  if (link) runTool({tools / "ld.lld", "-shared", object, "-o", linked});
  return file = readFile(link ? linked : object);
}

std::unique_ptr<CodeModule> moduleOf(std::string_view file) {
  return std::make_unique<CodeModule>(std::as_bytes(std::span(file)), "k.hsaco");
}

}  // namespace lockstep::amdgpu
