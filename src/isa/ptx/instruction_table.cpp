#include "isa/ptx/instruction_table.h"

#include <algorithm>
#include <unordered_map>

#include "support/text.h"

namespace lockstep::ptx {
namespace {

using Index = std::unordered_map<std::string_view, const InstructionRow*>;

Index indexOf(std::initializer_list<InstructionFamily> families) {
  Index index;
  for (const InstructionFamily family : families) {
    for (const InstructionRow& row : family) {
      for (const std::string_view name : split(row.names, ' ')) index.emplace(name, &row);
    }
  }
  return index;
}

const InstructionRow* lookUp(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

bool hasFloatType(const Statement& statement) {
  return std::ranges::any_of(statement.modifiers, [](std::string_view modifier) {
    const std::optional<DataType> type = findType(modifier);
    return type && type->isFloat();
  });
}

std::string_view reasonForRefusing(std::string_view name) {
  if (name == "istypep") return "the virtual GPU has texture objects, but no references";
  if (name == "multimem") return "the virtual GPU is one device, with no multicast memory";
  return "the virtual GPU knows no such instruction";
}

}  // namespace

const InstructionRow& findInstruction(Instruction& in) {
  // Never destroyed: a program may launch a kernel from a static destructor.
  static const Index& floats = *new Index(indexOf({floatInstructions()}));
  static const Index& all = *new Index(
      indexOf({asyncCopyInstructions(),    atomicInstructions(),     barrierInstructions(),
               bitInstructions(),          clusterInstructions(),    comparisonInstructions(),
               controlInstructions(),      conversionInstructions(), groupProductInstructions(),
               integerInstructions(),      matrixMoveInstructions(), matrixMultiplyInstructions(),
               mbarrierInstructions(),     memoryInstructions(),     moveInstructions(),
               stackInstructions(),        surfaceInstructions(),    tensorMapInstructions(),
               tensorMemoryInstructions(), textureInstructions(),    videoInstructions(),
               warpInstructions(),         floatInstructions()}));
  const Statement& statement = in.statement();
  if (!statement.modifiers.empty()) {
    const std::string_view first = statement.modifiers.front();
    if (const auto* row = lookUp(all, std::string(statement.name).append(".").append(first))) {
      in.take(first);
      return *row;
    }
  }
  const InstructionRow* row = lookUp(floats, statement.name);
  if (row == nullptr || !hasFloatType(statement)) row = lookUp(all, statement.name);
  if (row == nullptr) {
    in.lifter().fail("unsupported instruction '{}': {}", in.spelling(),
                     reasonForRefusing(statement.name));
  }
  return *row;
}

}  // namespace lockstep::ptx
