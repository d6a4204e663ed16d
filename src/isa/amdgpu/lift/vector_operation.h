// What all vector ALU instructions share: their encodings, modifiers and operand types. A row's
// function sees only plain values, so one row serves VOP1, VOP2, VOPC, VOP3, DPP, VOPD and the
// halves of a packed instruction.
#pragma once

#include <span>
#include <string_view>

#include "isa/amdgpu/lift/instructions.h"

namespace lockstep::amdgpu {

struct VectorSource {
  unsigned code = kVcc;
  bool high = false;  ///< Which half a 16-bit operand takes.
  bool negate = false;
  bool absolute = false;
};

/// What SDWA takes of a register, or writes.
struct Part {
  unsigned offset = 0;
  unsigned width = 32;
  bool extendsSign = false;
  bool keepsRest = false;
};

struct VectorFields {
  std::array<VectorSource, 3> sources;
  unsigned destination = 0;
  bool destinationHigh = false;
  unsigned maskDestination = kVcc;
  bool clamp = false;
  unsigned outputScale = 0;
  std::optional<Value> permuted;  ///< Under DPP, the first source as fetched from another lane.
  std::optional<Value> enabled;   ///< Under DPP, the lanes that write a result.
  std::array<Part, 2> sourceParts = {};
  /// If empty, a 16-bit result changes only its half.
  std::optional<Part> destinationPart = {};
  /// gfx9's v_cmpx writes this besides EXEC.
  unsigned otherMaskDestination = kNull;
};

struct VectorRow;

/// Sources with their modifiers applied. 16-bit integers are extended to 32 bits.
struct Operands {
  Value a, b, c;
  const VectorRow& row;
  const VectorFields& fields;
};

/// A 16-bit result may be wider than its type; it is then clamped, or rounded, or cut.
using VectorCompute = Value (*)(Wave& w, const Operands& v);

enum class Form : uint8_t {
  Plain,
  Accumulate,       ///< The third source is the destination.
  MultiplyLiteral,  ///< The literal comes between the two encoded sources.
  AddLiteral,       ///< The literal is the third source.
  CarryOut,         ///< VOP3SD: the function also writes a lane mask.
  WriteExec,        ///< v_cmpx
};

struct VectorRow {
  std::string_view name;
  OperandType result;
  std::array<OperandType, 3> sources = {};
  VectorCompute compute = nullptr;
  Form form = Form::Plain;
  /// For an instruction that is costly only on rare operands: which lanes have those, and the
  /// shorter function that serves when no active lane does.
  VectorCompute isRare = nullptr;
  VectorCompute usually = nullptr;
};

std::span<const VectorRow> integerRows();
std::span<const VectorRow> floatRows();
std::span<const VectorRow> conversionRows();
std::span<const VectorRow> divisionRows();
std::span<const VectorRow> pixelRows();
std::span<const VectorRow> byteFloatRows();
std::span<const std::pair<std::string_view, VectorCompute>> floatComparisons();
void addComparisons(Table& table);

/// The binary32 for the low byte: E5M2 if `isWide`, else E4M3, in the chip's own variant.
Value widenByteFloat(Wave& w, Value byte, bool isWide);

/// Among the lists above.
const VectorRow& vectorRow(std::string_view name);

constexpr bool hasBit(unsigned modifiers, unsigned index) { return (modifiers >> index & 1) != 0; }

/// With its bits of OPSEL, NEG and ABS.
VectorSource sourceOf(const Instruction& in, unsigned index);

/// In the short encodings, the top bit of a 16-bit operand's VGPR number chooses the half.
void splitHalf(unsigned& code, bool& high);

/// For VOP1, VOP2, VOPC and VOP3.
VectorFields decodeFields(Wave& w, const Instruction& in, const VectorRow& row);
/// The same, leaving a DPP marker as the first source.
VectorFields decodeWithoutDpp(const Instruction& in, const VectorRow& row);

/// If the first source is a DPP marker, fetches the real one.
void decodeDpp(Wave& w, const Instruction& in, OperandType type, VectorFields& fields);

/// Fills in the sources that `form` implies.
void applyForm(Form form, VectorFields& fields);

/// The register or constant behind a source, before a half is chosen or a modifier applied.
Value rawSource(Wave& w, const Instruction& in, const VectorFields& fields, unsigned index,
                OperandType type);

/// The bits of the result, not yet written.
Value computeResult(Wave& w, const Instruction& in, const VectorRow& row,
                    const VectorFields& fields);

void writeResult(Wave& w, OperandType type, const VectorFields& fields, Value result);

void liftVector(Wave& w, const Instruction& in, const VectorRow& row);

void addVectorRow(Table& table, const VectorRow& row);

// Functions for the rows of several families.

template <Opcode Operation>
Value binary(Wave& w, const Operands& v) {
  return w.binary(Operation, v.a, v.b);
}

template <Opcode Operation>
Value reversed(Wave& w, const Operands& v) {
  return w.binary(Operation, v.b, v.a);
}

template <Opcode First, Opcode Second>
Value chained(Wave& w, const Operands& v) {
  return w.binary(Second, w.binary(First, v.a, v.b), v.c);
}

inline Value unchanged(Wave&, const Operands& v) { return v.a; }

/// Saturates at 32 bits if the instruction has the clamp bit.
inline Value addClamping(Wave& w, const Operands& v, Value x, Value y) {
  return v.fields.clamp ? addSaturating(w, x, y, v.row.result.kind == OperandType::Signed)
                        : w.add(x, y);
}

}  // namespace lockstep::amdgpu
