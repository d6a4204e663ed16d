#include "fuzz/targets.h"

#include <array>
#include <stdexcept>

#include "compiler/shaders.h"
#include "interfaces/cli/numpy.h"
#include "ir/control_flow.h"
#include "ir/verifier.h"
#include "isa/amdgpu/code_module.h"
#include "isa/images/image.h"
#include "isa/ptx/module.h"
#include "support/error.h"
#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::fuzz {
namespace {

template <class Step>
bool accepts(Step step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// The engines trust what a lifter gives them, so the verifier's Error is not caught.
void liftKernels(const ir::ModuleContents& module) {
  for (size_t kernel = 0; kernel < module.kernels().size(); ++kernel) {
    ir::Program program;
    if (!accepts([&] { program = module.lift(kernel); })) continue;
    ir::verify(program);
    accepts([&] {
      ir::orderBlocks(program);
      interpreter::prepare(program);
    });
  }
}

/// A few instructions mutate far better than a whole module, so they are given a kernel to lie in.
std::string asModule(std::string_view input) {
  if (input.starts_with(".version") || input.starts_with("//")) return std::string(input);
  return fmt::format(R"(.version 8.7
.target sm_90
.address_size 64
.entry k(.param .u64 argument) {{
.reg .pred p<8>; .reg .b8 c<8>; .reg .b16 h<8>; .reg .b32 r<64>, tid;
.reg .b64 d<16>, data, mine; .reg .b128 q<2>;
{}
}})",
                     input);
}

void readPtx(std::string_view input) {
  std::unique_ptr<ir::ModuleContents> module;
  if (accepts([&] { module = ptx::readModule(asModule(input), "input"); })) liftKernels(*module);
}

void readCodeObject(std::string_view input) {
  const auto bytes = std::as_bytes(std::span(input));
  std::unique_ptr<ir::ModuleContents> module;
  if (!accepts([&] { module = std::make_unique<amdgpu::CodeModule>(bytes, "input"); })) return;
  liftKernels(*module);
  // A kernel can write anything into its print buffer.
  accepts([&] { module->readPrintBuffer(bytes.last(bytes.size() / 8)); });
}

void readFatBinary(std::string_view input) {
  accepts([&] { isa::extractCode(input, &defaultTarget()); });
}

void readSpirv(std::string_view input) {
  compiler::TranslatedShader shader;
  accepts([&] {
    lockstepTranslateSpirv({.name = "input",
                            .bytes = std::string(input),
                            .isAmd = input.size() % 8 == 0,
                            .forCheck = true},
                           shader);
  });
}

void readNumpy(std::string_view input) {
  cli::Array array;
  if (!accepts([&] { array = cli::decodeNumpy(input); })) return;
  const cli::Array again = cli::decodeNumpy(cli::encodeNumpy(array));
  if (again.bytes != array.bytes || summarize(again) != summarize(array)) {
    throw std::logic_error("the array changed when it was saved");
  }
}

void readArgument(std::string_view input) {
  accepts([&] { cli::parseValue(input); });
  accepts([&] { cli::parseArrayType(input); });
}

constexpr auto kTargets = std::to_array<std::pair<std::string_view, Target>>({
    {"ptx", readPtx},
    {"code-object", readCodeObject},
    {"fat-binary", readFatBinary},
    {"spirv", readSpirv},
    {"numpy", readNumpy},
    {"argument", readArgument},
});

}  // namespace

Target findTarget(std::string_view name) {
  std::string known;
  for (const auto& [candidate, target] : kTargets) {
    if (candidate == name) return target;
    known += fmt::format(" {}", candidate);
  }
  fail("there is no fuzz target '{}'; choose one of:{}", name, known);
}

}  // namespace lockstep::fuzz
