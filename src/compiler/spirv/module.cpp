#include "compiler/spirv/module.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <cstring>
#include <exception>
#include <functional>

#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_3;

std::vector<uint32_t> wordsOf(const std::string& name, std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / 4);
  std::copy_n(bytes.begin(), words.size() * 4, reinterpret_cast<char*>(words.data()));
  if (!words.empty() && words[0] == __builtin_bswap32(MagicNumber)) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  if (words.empty() || words[0] != MagicNumber) {
    failAt({name}, "this is not SPIR-V{}",
           contains(bytes, "OpCapability") ? ", but its assembly; give it to spirv-as" : "");
  }
  if (bytes.size() % 4 != 0 || words.size() <= kHeaderWords)
    failAt({name}, "this SPIR-V module is cut short");
  return words;
}

void validate(const std::string& name, std::span<const uint32_t> words, const NewerFacts& facts) {
  spvtools::SpirvTools tools(kEnvironment);
  std::string problem;
  tools.SetMessageConsumer(
      [&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR && problem.empty()) problem = trim(message);
      });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (tools.Validate(words.data(), words.size(), options)) return;
  if (problem.starts_with("Invalid capability") && !facts.extensions.empty()) {
    failAt({name}, "one of these extensions is not supported: {} ({})",
           join(facts.extensions, ", "), problem);
  }
  failAt({name}, "this is not valid SPIR-V for Vulkan: {}", problem);
}

Instruction convert(const spv_parsed_instruction_t& parsed) {
  const size_t first = 1 + (parsed.type_id != 0 ? 1 : 0) + (parsed.result_id != 0 ? 1 : 0);
  Instruction instruction{.op = static_cast<Op>(parsed.opcode),
                          .type = parsed.type_id,
                          .result = parsed.result_id,
                          .operands = {parsed.words + first, parsed.words + parsed.num_words}};
  for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID)
      instruction.ids.push_back(parsed.words[operand.offset]);
  }
  return instruction;
}

std::vector<Instruction> parse(std::span<const uint32_t> words) {
  std::vector<Instruction> instructions;
  const auto keep = [](void* list, const spv_parsed_instruction_t* parsed) {
    static_cast<std::vector<Instruction>*>(list)->push_back(convert(*parsed));
    return SPV_SUCCESS;
  };
  const spvtools::Context context(kEnvironment);
  spvBinaryParse(context.CContext(), &instructions, words.data(), words.size(), nullptr, keep,
                 nullptr);
  return instructions;
}

}  // namespace

std::span<const uint32_t> Instruction::from(size_t index) const {
  return std::span(operands).subspan(std::min(index, operands.size()));
}

std::string Instruction::textAt(size_t index) const { return textIn(from(index)); }

std::string nameOf(Op op) { return std::string("Op") + spvOpcodeString(op); }

Module::Module(std::string fileName, std::string_view bytes) : name(std::move(fileName)) {
  const std::vector<uint32_t> words = inOlderForms(wordsOf(name, bytes), newer);
  validate(name, words, newer);
  for (Instruction& instruction : parse(words)) add(std::move(instruction));
}

void Module::add(Instruction instruction) {
  const Instruction& in = instruction;
  const auto optional = [&](size_t index) { return index < in.operands.size() ? in[index] : 0; };
  instruction.line = line_;
  switch (in.op) {
    case OpCapability:
      capabilities.insert(in[0]);
      return;
    case OpString:
    case OpExtInstImport:
      strings[in.result] = in.textAt(0);
      return;
    case OpEntryPoint:
      return entryPoints.push_back(in);
    case OpExecutionMode:
    case OpExecutionModeId:
      return modes.push_back(in);
    case OpName:
      names_[{in[0], kWhole}] = in.textAt(1);
      return;
    case OpMemberName:
      names_[{in[0], in[1]}] = in.textAt(2);
      return;
    case OpDecorate:
    case OpDecorateId:
      decorations_[{in[0], kWhole}][in[1]] = optional(2);
      return;
    case OpMemberDecorate:
      decorations_[{in[0], in[1]}][in[2]] = optional(3);
      return;
    case OpGroupDecorate:
      for (const Id target : in.from(1)) applyGroup(in[0], target, kWhole);
      return;
    case OpGroupMemberDecorate:
      for (size_t at = 1; at + 1 < in.operands.size(); at += 2)
        applyGroup(in[0], in[at], in[at + 1]);
      return;
    case OpLine:
      line_ = {in[0], in[1], in[2]};
      return;
    case OpNoLine:
      line_ = {};
      return;
    case OpFunction:
      function_ = &functions[in.result];
      return;
    case OpFunctionParameter:
      return function_->parameters.push_back(in.result);
    case OpLabel:
      return function_->blocks.push_back({in.result, {}});
    case OpFunctionEnd:
      function_ = nullptr;
      line_ = {};
      return;
    case OpNop:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpExtension:
    case OpMemoryModel:
    case OpModuleProcessed:
    case OpDecorateString:
    case OpMemberDecorateString:
    case OpDecorationGroup:
    case OpTypeForwardPointer:
      return;
    default:
      if (function_ == nullptr) return globals.push_back(std::move(instruction));
      if (!function_->blocks.empty())
        function_->blocks.back().code.push_back(std::move(instruction));
  }
}

void Module::applyGroup(Id group, Id target, uint32_t member) {
  const std::map<uint32_t, uint32_t>& given = decorations_[{group, kWhole}];
  decorations_[{target, member}].insert(given.begin(), given.end());
}

std::optional<uint32_t> Module::decoration(Id id, Decoration kind, uint32_t member) const {
  const auto all = decorations_.find({id, member});
  if (all == decorations_.end() || !all->second.contains(kind)) return std::nullopt;
  return all->second.at(kind);
}

std::string Module::nameOf(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

Line Module::firstLineOf(Id function) const {
  for (const Block& block : functions.at(function).blocks) {
    for (const Instruction& instruction : block.code) {
      if (instruction.line.line != 0) return instruction.line;
    }
  }
  return {};
}

SourceLocation Module::locate(const Line& line) const {
  const auto file = strings.find(line.file);
  if (file == strings.end() || line.line == 0) return {name};
  return {file->second, line.line, line.column};
}

}  // namespace lockstep::compiler::spirv
