// The state of one entry point's translation. Each family of instructions has a file, whose
// function says whether the instruction is one of its own. All calls are inlined.
#pragma once

#include "compiler/shaders.h"
#include "compiler/spirv/types.h"
#include "support/check_notes.h"

namespace lockstep::compiler::spirv {

struct Value {
  const Type* type = nullptr;
  Scalars leaves;
  // For pointers.
  Layout layout = {};
  bool isTable = false;  ///< It leads to an array of descriptors, and its range is their number.
  Id variable = 0;       ///< While it leads to a whole block of that variable.
};

/// What the execution modes ask for floats of one size.
struct FloatMode {
  bool flushes = false;
  bool roundsToZero = false;
};

struct Translation {
  Translation(const Module& source, const ShaderRequest& wanted);

  const Module& module;
  const ShaderRequest& request;
  Types types;
  Builder code;
  ShaderInterface interface;
  std::vector<std::string> parameters;  ///< Of the kernel, as LLVM writes them.
  std::map<unsigned, FloatMode> floatModes;
  bool makesNotes = false;
  /// Shared variables that start as zeros, with their sizes.
  std::vector<std::pair<Scalar, uint64_t>> zeroedShared;

  const Instruction* current = nullptr;
  std::unordered_map<Id, Value> globals;
  std::map<Id, const Instruction*> unusedVariables;
  /// Variables that only ever hold one constant.
  std::map<Id, Id> tables;
  std::map<Id, Scalar> madeTables;  ///< By that constant.
  std::optional<Scalar> sharedBlocks;
  /// Those of the call that is being translated.
  std::unordered_map<Id, Value>* locals = &globals;
  /// The lanes of the wave that SPIR-V's control flow has brought here together.
  Scalar lanes;

  const Value& valueOf(Id id);
  const Value& operand(size_t index) { return valueOf((*current)[index]); }
  const Scalar& scalar(size_t index) { return operand(index).leaves.at(0); }
  /// Of a constant.
  uint64_t number(Id id) { return valueOf(id).leaves.at(0).bits.value(); }
  const Type& resultType() const { return types[current->type]; }
  Kind resultKind() const { return resultType().kind; }

  /// These two give the instruction its result, and return true.
  bool define(Scalars leaves);
  /// From each leaf of `count` operands, of which a lone scalar stands for all.
  bool defineEach(size_t first, size_t count, const std::function<Scalar(const Scalars&)>& leaf);

  unsigned blockThreads() const;
};

void translate(Translation& t, const Instruction& instruction);

bool translateConstant(Translation& t);
bool translateComposite(Translation& t);
bool translateInteger(Translation& t);
bool translateFloat(Translation& t);
bool translateMemory(Translation& t);
bool translateAtomic(Translation& t);
bool translateSubgroup(Translation& t);
bool translateCooperativeMatrix(Translation& t);
void translateGlslFunction(Translation& t);
void translatePrintf(Translation& t);

/// Runs the entry point's function from the block that is open.
void translateEntryPoint(Translation& t, Id function);

// variables.cpp
void findTables(Translation& t);
Value makeVariable(Translation& t, const Instruction& variable);
void zeroSharedVariables(Translation& t);
/// Stack memory for a value, which SROA will mostly remove.
Value makeSlot(Translation& t, const Type& type, std::string_view name);

// debug_variables.cpp
/// Tells the debugger of the variable or parameter `id`, which `pointer` leads to.
void describeVariable(Translation& t, Id id, const Value& pointer, unsigned parameter = 0);

// resources.cpp
void declareParameters(Translation& t);
Value bindBuffer(Translation& t, const Instruction& variable);
/// The address of a buffer that is not one of an array.
std::optional<Scalar> addressOfBuffer(const Translation& t, Id variable);
Value bindPushConstants(Translation& t, const Instruction& variable);
/// Makes a table's pointer lead to one of its buffers.
void chooseDescriptor(Translation& t, Value& table, const Scalar& index);
Scalar describeBuffer(Translation& t, Id variable, const std::string& member);

// built_ins.cpp
Scalars builtInValue(Translation& t, spv::BuiltIn which);
Scalar threadInBlock(Translation& t);
Scalar laneInWave(Translation& t);
Scalar lanesAtStart(Translation& t);

// memory.cpp
Scalars loadFrom(Translation& t, const Value& pointer, const Type& type, unsigned alignment = 0);
void storeTo(Translation& t, const Value& pointer, const Value& value, unsigned alignment = 0);
void makeNote(Translation& t, Note note, const Scalar& first, const Scalar& second);
void advance(Translation& t, Value& pointer, const Scalar& bytes);
/// Calls `access` with the address at `offset`, unless those bytes lie outside a buffer's range and
/// that must be noticed. The results are then zeros.
Scalars withinRange(Translation& t, const Value& pointer, uint64_t offset, uint64_t bytes,
                    bool writes, const std::function<Scalars(const Scalar&)>& access);

// subgroups.cpp
Scalar ballot(Translation& t, const Scalar& predicate);
Scalar shuffle(Translation& t, const Scalar& value, const Scalar& lane);

}  // namespace lockstep::compiler::spirv
