// The scalar unit's floats, from RDNA3.5 on. Each does for the wave what a vector row does for a
// lane.
#include <fmt/core.h>

#include "isa/amdgpu/lift/vector_operation.h"
#include "support/text.h"

namespace lockstep::amdgpu {
namespace {

void computeInto(Wave& w, const Instruction& in, const VectorRow& row, VectorFields fields) {
  applyForm(row.form, fields);
  const Value result = computeResult(w, in, row, fields);
  if (row.result == kMask) return w.setScc(result);
  w.write(fields.destination, row.result.bits == 16 ? field(w, result, 0, 16) : result);
}

void liftScalar(Wave& w, const Instruction& in, const VectorRow& row, bool takesHighHalf) {
  computeInto(w, in, row,
              {.sources = {{{in.fields.ssrc0, takesHighHalf}, {in.fields.ssrc1}}},
               .destination = in.fields.sdst});
}

/// These are VOP3, with its modifiers.
void liftTranscendental(Wave& w, const Instruction& in, const VectorRow& row) {
  VectorFields fields = decodeWithoutDpp(in, row);
  fields.destination = in.fields.vdst;
  computeInto(w, in, row, fields);
}

}  // namespace

void addScalarFloat(Table& table) {
  const auto add = [&](const std::string& name) {
    table["s_" + name] = withRow(liftScalar, vectorRow("v_" + name), false);
  };
  for (const std::string_view name :
       split("cvt_f16_f32 cvt_f32_f16 cvt_f32_i32 cvt_f32_u32 cvt_i32_f32 cvt_u32_f32 "
             "cvt_pk_rtz_f16_f32 fmaak_f32 fmamk_f32",
             ' '))
    add(std::string(name));
  table["s_cvt_hi_f32_f16"] = withRow(liftScalar, vectorRow("v_cvt_f32_f16"), true);
  for (const OperandType type : {kF16, kF32}) {
    for (const std::string_view verb :
         split("add sub mul fmac min max minimum maximum ceil floor trunc rndne", ' '))
      add(fmt::format("{}_f{}", verb, type.bits));
    for (const std::string_view verb : split("exp log rcp rsq sqrt", ' ')) {
      const std::string name = fmt::format("{}_f{}", verb, type.bits);
      table["v_s_" + name] = withRow(liftTranscendental, vectorRow("v_" + name));
    }
    for (const auto& [name, compute] : floatComparisons())
      table[fmt::format("s_cmp_{}_f{}", name, type.bits)] =
          withRow(liftScalar, VectorRow{name, kMask, {type, type}, compute}, false);
  }
}

}  // namespace lockstep::amdgpu
