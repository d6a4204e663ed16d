#include "isa/ptx/inspect/kernels.h"
#include "isa/common/occupancy.h"
#include "isa/ptx/inspect/function_code.h"
#include "isa/ptx/kernel_layout.h"
#include "isa/ptx/origin.h"
#include "isa/ptx/parser.h"
#include "isa/ptx/ptxas.h"
#include "support/error.h"
#include "support/library_files.h"

namespace lockstep::isa {
namespace {

std::vector<InspectionNote> notesOn(const ptx::Statement& statement) {
  std::vector<InspectionNote> notes;
  if (statement.name != "ld" && statement.name != "st") return notes;
  for (const std::string_view modifier : statement.modifiers) {
    if (modifier == "param") return {};
    if (modifier == "local") notes.push_back({"scratch", "local memory: a variable on the stack"});
    if (modifier == "v2" || modifier == "v4" || modifier == "v8") {
      notes.push_back({"merged", fmt::format("{} adjacent values in one access", modifier[1])});
    }
  }
  return notes;
}

std::vector<InspectedInstruction> describe(const ptx::Syntax& syntax, const FunctionCode& code) {
  const ptx::Function& function = code.function;
  std::vector<InspectedInstruction> instructions;
  for (const ptx::Statement& statement : function.statements) {
    ir::Origin origin =
        ptx::originOf(syntax, function, statement.place, statement.text, statement.lineMark);
    instructions.push_back({.position = origin.position,
                            .text = std::move(origin.text),
                            .source = userPlace(origin.source),
                            .notes = notesOn(statement)});
  }
  const auto count = [&](uint32_t index, const RegisterSet& live) {
    live.forEach([&](uint32_t each) {
      const unsigned bits = function.registers[each].bits;
      (bits == 1 ? instructions[index].liveScalar : instructions[index].liveVector) +=
          divideRoundingUp(bits, 32);
    });
  };
  markDivergence(syntax, code,
                 findLiveRegisters(code.graph, code.uses, function.registers.size(), count),
                 instructions);
  return instructions;
}

void appendFunction(const ptx::Syntax& syntax, const ptx::Function& function,
                    InspectedKernel& kernel) {
  const FunctionCode code(function);
  const uint32_t firstInstruction = kernel.instructions.size();
  const uint32_t firstBlock = kernel.basicBlocks.size();
  for (InspectedInstruction& instruction : describe(syntax, code)) {
    for (InspectionNote& note : instruction.notes) {
      for (uint32_t& related : note.related) related += firstInstruction;
    }
    kernel.instructions.push_back(std::move(instruction));
  }
  for (InspectedBlock block : code.graph.blocks) {
    if (block.first == 0) block.function = function.name;
    block.first += firstInstruction;
    block.end += firstInstruction;
    for (uint32_t& successor : block.successors) successor += firstBlock;
    kernel.basicBlocks.push_back(std::move(block));
  }
}

InspectedKernel describeResources(const ir::KernelInfo& info, const ptx::Assembled& assembled,
                                  const Target& target, const InspectOptions& options) {
  InspectedKernel kernel{.name = info.name,
                         .sharedBytes = info.staticSharedBytes,
                         .scratchBytes = info.localBytes,
                         .dynamicStack = info.dynamicStack};
  if (const auto found = assembled.kernels.find(info.name); found != assembled.kernels.end()) {
    kernel.registers = found->second.registers;
    kernel.scratchBytes = found->second.stackBytes;
    kernel.spillStoreBytes = found->second.spillStoreBytes;
    kernel.spillLoadBytes = found->second.spillLoadBytes;
  } else {
    kernel.whyNoRegisters = assembled.failure.empty() ? "ptxas did not say" : assembled.failure;
  }
  const unsigned required = info.requiredBlock ? info.requiredBlock->volume() : 0;
  describeOccupancy(target,
                    {.registers = kernel.registers.value_or(0),
                     .sharedBytes = uint64_t{kernel.sharedBytes} + options.dynamicSharedBytes,
                     .blockThreads = options.blockThreads != 0 ? options.blockThreads : required,
                     .maxBlockThreads = info.maxThreadsPerBlock},
                    kernel);
  return kernel;
}

const Target& chooseTarget(std::string_view own, const InspectOptions& options) {
  // PTX for a GPU older than any that is known runs on the oldest that is.
  if (options.target.empty() && own.size() == 5 && own < allTargets().front().name) {
    return allTargets().front();
  }
  const Target& target = requireTarget(options.target.empty() ? own : options.target);
  if (target.ptxVersion == 0) fail("'{}' is PTX, not code for {}", options.name, target.name);
  return target;
}

}  // namespace

Inspection inspectPtx(std::span<const std::string> files, const InspectOptions& options,
                      const KernelChoice& choose) {
  ptx::Syntax syntax;
  for (const std::string& text : files) {
    syntax.files.push_back({options.name, text, {}});
    ptx::Parser(syntax, syntax.files.size() - 1).parseFile();
  }
  Indices kernels;
  std::vector<std::string> symbols;
  for (uint32_t index = 0; index < syntax.functions.size(); ++index) {
    if (!syntax.functions[index].isKernel || !syntax.functions[index].isDefined) continue;
    kernels.push_back(index);
    symbols.emplace_back(syntax.functions[index].name);
  }
  const std::vector<size_t> chosen = choose(symbols);

  const Target& target = chooseTarget(syntax.target, options);
  Inspection result{.target = std::string(target.name)};
  const std::string only = chosen.size() < symbols.size() ? symbols[chosen.front()] : "";
  const ptx::Assembled assembled =
      files.size() == 1 ? ptx::askPtxas(files.front(), result.target, only)
                        : ptx::Assembled{.failure = "the code is linked from several files"};
  const ptx::Usage usage = ptx::findUsage(syntax);
  for (const size_t index : chosen) {
    const ptx::KernelLayout layout = ptx::layOutKernel(syntax, usage, kernels[index]);
    InspectedKernel kernel = describeResources(layout.info, assembled, target, options);
    for (const uint32_t each : layout.functions) {
      appendFunction(syntax, syntax.functions[each], kernel);
    }
    result.kernels.push_back(std::move(kernel));
  }
  return result;
}

}  // namespace lockstep::isa
