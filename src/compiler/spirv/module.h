// A valid SPIR-V module, as lists of instructions.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/spirv/newer_forms.h"
#include "lockstep/error.h"

namespace lockstep::compiler::spirv {

using spv::Id;

struct Line {
  Id file = 0;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const Line&) const = default;
};

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;
  Id result = 0;
  std::vector<uint32_t> operands;  ///< The words after those.
  std::vector<Id> ids;             ///< The operands that are no literals.
  Line line;

  uint32_t operator[](size_t index) const { return operands.at(index); }
  std::span<const uint32_t> from(size_t index) const;
  std::string textAt(size_t index) const;
};

struct Block {
  Id label = 0;
  std::vector<Instruction> code;
};

struct Function {
  std::vector<Id> parameters;
  std::vector<Block> blocks;
};

constexpr uint32_t kWhole = UINT32_MAX;  ///< In the place of a member's number.

class Module {
 public:
  /// Fails unless SPIRV-Tools finds `bytes` valid for Vulkan.
  Module(std::string name, std::string_view bytes);

  /// Its first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind, uint32_t member = kWhole) const;
  std::string nameOf(Id id, uint32_t member = kWhole) const;
  Line firstLineOf(Id function) const;
  SourceLocation locate(const Line& line) const;

  std::string name;
  std::vector<Instruction> entryPoints, modes;
  std::vector<Instruction> globals;  ///< Types, constants and variables.
  std::map<Id, Function> functions;
  std::unordered_map<Id, std::string> strings;  ///< With the names of imported instruction sets.
  std::set<uint32_t> capabilities;
  NewerFacts newer;

 private:
  void add(Instruction instruction);
  void applyGroup(Id group, Id target, uint32_t member);

  using Target = std::pair<Id, uint32_t>;
  std::map<Target, std::map<uint32_t, uint32_t>> decorations_;
  std::map<Target, std::string> names_;
  Function* function_ = nullptr;
  Line line_;
};

/// As in "OpImageRead".
std::string nameOf(spv::Op op);

}  // namespace lockstep::compiler::spirv
