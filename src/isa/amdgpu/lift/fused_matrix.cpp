// CDNA's MFMA: D = A * B + C, in all lanes whatever EXEC holds.
#include <fmt/core.h>

#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum ir::Element;

struct Row {
  std::string_view sums, factors;
  ir::Element a, b;
  /// M, which is also N, and K.
  std::initializer_list<std::pair<uint16_t, uint16_t>> shapes;
};

/// The lanes from which A is taken, by CBSZ and ABID.
std::optional<Value> broadcastOfA(Wave& w, const Fields& fields) {
  if (fields.cbsz == 0) return std::nullopt;
  const unsigned size = std::max(64U >> fields.cbsz, 1U);
  return w.add(w.bitAnd(w.lane(), size - 1), size * fields.abid);
}

std::optional<Value> broadcastOfB(Wave& w, unsigned blgp) {
  if (blgp == 0) return std::nullopt;
  if (blgp == 3) return w.bitAnd(w.add(w.lane(), 16), 63);
  const unsigned size = blgp < 3 ? 32 : 16;
  return w.add(w.bitAnd(w.lane(), size - 1), size * (blgp < 3 ? blgp - 1 : blgp - 4));
}

void liftProduct(Wave& w, const Instruction& in, ir::MatrixProduct product) {
  const Fields& fields = in.fields;
  const bool ofDoubles = product.a == F64;
  const OperandType type = ofDoubles ? kF64 : kF32;
  const unsigned step = type.bits / 32;
  const ir::MatrixRegisters registers = registersOf(product, w.lanes());
  std::vector<Value> operands;
  for (const unsigned source : {0, 1, 2}) {
    const unsigned code = fields.source(source);
    const std::optional<Value> lane = ofDoubles || source == 2 ? std::nullopt
                                      : source == 0            ? broadcastOfA(w, fields)
                                                               : broadcastOfB(w, fields.blgp);
    for (unsigned index = 0; index < (source == 2 ? registers.sums : registers.a); ++index) {
      Value value = w.source(in, code + (code >= kFirstVgpr ? index * step : 0), type);
      // For doubles, BLGP negates.
      if (ofDoubles && hasBit(fields.blgp, source)) value = w.pure(Opcode::FNeg, {value});
      operands.push_back(lane ? w.permute(value, *lane) : value);
    }
  }
  unsigned code = kFirstVgpr + fields.vdst;
  for (const Value sum : w.multiply(product, operands)) {
    w.writeAllLanes(code++, ofDoubles ? w.truncate(sum) : sum);
    if (ofDoubles) w.writeAllLanes(code++, w.highHalf(sum));
  }
}

void addRow(Table& table, const Row& row) {
  for (const auto& [size, k] : row.shapes) {
    const ir::MatrixProduct product{
        .m = size, .n = size, .fragments = ir::Fragments::Blocks, .k = k, .a = row.a, .b = row.b};
    const unsigned blocks = ir::BlockLayout(product).blocks;
    table[fmt::format("v_mfma_{0}_{1}x{1}x{2}_{3}{4}", row.sums, size, k,
                      blocks > 1 ? fmt::format("{}b_", blocks) : "", row.factors)] =
        withRow(liftProduct, product);
  }
}

}  // namespace

void addFusedMatrix(Table& table) {
  addRow(table, {"f32", "f32", F32, F32, {{32, 1}, {16, 1}, {4, 1}, {32, 2}, {16, 4}}});
  addRow(table, {"f32", "xf32", TF32, TF32, {{32, 4}, {16, 8}}});
  addRow(table, {"f32", "f16", F16, F16, {{32, 4}, {16, 4}, {4, 4}, {32, 8}, {16, 16}}});
  addRow(table, {"f32", "bf16", BF16, BF16, {{32, 4}, {16, 4}, {4, 4}, {32, 8}, {16, 16}}});
  addRow(table, {"i32", "i8", S8, S8, {{32, 4}, {16, 4}, {4, 4}, {32, 16}, {16, 32}}});
  addRow(table, {"f32", "fp8_fp8", E4M3, E4M3, {{32, 16}, {16, 32}}});
  addRow(table, {"f32", "fp8_bf8", E4M3, E5M2, {{32, 16}, {16, 32}}});
  addRow(table, {"f32", "bf8_fp8", E5M2, E4M3, {{32, 16}, {16, 32}}});
  addRow(table, {"f32", "bf8_bf8", E5M2, E5M2, {{32, 16}, {16, 32}}});
  addRow(table, {"f64", "f64", F64, F64, {{16, 4}}});
}

}  // namespace lockstep::amdgpu
